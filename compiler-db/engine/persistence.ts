// Loads memos from the store one at a time, and writes new ones in batches.

import { digestOf, type Digest } from "./canonical.ts";
import type { Version } from "./definitions.ts";
import { NEVER, type Dependency, type DerivedSlot, type KeyId, type Memo, type Slots } from "./slots.ts";
import { MEMO_TABLE, type Store } from "./store.ts";
import type { Table } from "./table.ts";

export class Persistence {
  readonly #store: Store;
  readonly #slots: Slots;
  readonly #rows: Table<MemoRow>;
  readonly #pending = new Map<DerivedSlot, Memo>();
  #timer: NodeJS.Timeout | undefined;

  constructor(store: Store, slots: Slots) {
    this.#store = store;
    this.#slots = slots;
    this.#rows = store.table(MEMO_TABLE);
  }

  load(slot: DerivedSlot): Memo | undefined {
    const row = this.#rows.get(this.#rowKey(slot));
    if (row?.version !== slot.definition.version) return undefined;
    const dependencies = this.#dependenciesOf(row);
    if (!dependencies) return undefined;
    const { bytes, digest, diagnostics } = row;
    return {
      dependencies,
      diagnostics,
      isVolatile: false,
      bytes,
      digest,
      decoded: undefined,
      durability: "low",
      verifiedAt: NEVER,
    };
  }

  save(slot: DerivedSlot, memo: Memo): void {
    this.#pending.set(slot, memo);
    this.#timer ??= setTimeout(() => this.#flushUnasked(), FLUSH_DELAY_MS).unref();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#pending.size === 0) return;
    this.#store.transaction(() => {
      for (const [slot, memo] of this.#pending) this.#rows.put(this.#rowKey(slot), rowOf(slot, memo));
    });
    this.#pending.clear();
  }

  #flushUnasked(): void {
    try {
      this.flush();
    } catch {
      // A full disk or a closed store has no caller to fail here. The memos stay pending for the next flush.
    }
  }

  // With the store's version in the key, a process of an older version that is still running cannot mislead this one.
  #rowKey(slot: DerivedSlot): string {
    return digestOf([this.#store.version, slot.definition.name, slot.id]);
  }

  #dependenciesOf(row: MemoRow): Dependency[] | undefined {
    const digests = row.digests.toString("hex");
    const dependencies: Dependency[] = [];
    for (const { name, ids } of row.reads) {
      for (const id of ids) {
        const slot = this.#slots.named(name, id);
        if (!slot) return undefined;
        const start = dependencies.length * DIGEST_LENGTH;
        dependencies.push({ slot, digest: digests.slice(start, start + DIGEST_LENGTH) as Digest });
      }
    }
    return dependencies;
  }
}

const FLUSH_DELAY_MS = 250;
const DIGEST_LENGTH = 64;

interface MemoRow {
  readonly version: Version;
  readonly bytes: Uint8Array;
  readonly digest: Digest;
  readonly diagnostics: readonly Uint8Array[];
  /** The dependencies in order. Neighbours of one definition share an entry. */
  readonly reads: readonly { readonly name: string; readonly ids: readonly KeyId[] }[];
  /** Their digests, end to end. */
  readonly digests: Buffer;
}

function rowOf(slot: DerivedSlot, { bytes, digest, diagnostics, dependencies }: Memo): MemoRow {
  const reads: { name: string; ids: KeyId[] }[] = [];
  for (const { slot: dependency } of dependencies) {
    const last = reads.at(-1);
    if (last?.name === dependency.definition.name) last.ids.push(dependency.id);
    else reads.push({ name: dependency.definition.name, ids: [dependency.id] });
  }
  const digests = Buffer.from(dependencies.map((dependency) => dependency.digest).join(""), "hex");
  return { version: slot.definition.version, bytes, digest, diagnostics, reads, digests };
}
