// Keeps one slot for each definition and key: the place of an input's value or of a query's memo.

import { decode, encode, type Digest } from "./canonical.ts";
import type { AnyDefinition, Binding, Durability, Executor, External, Input, Query } from "./definitions.ts";
import type { Address } from "./errors.ts";

export type Revision = number & { readonly brand: "Revision" };

/** Precedes every revision of a database. */
export const NEVER = 0 as Revision;

/** A key as a string that equal keys share. */
export type KeyId = string & { readonly brand: "KeyId" };

export interface InputSlot {
  readonly kind: "input";
  readonly definition: Input<unknown, unknown>;
  readonly id: KeyId;
  readonly durability: Durability;
  current: { readonly value: unknown; readonly digest: Digest } | undefined;
  wasRead: boolean;
}

export interface DerivedSlot {
  readonly kind: "derived";
  readonly definition: Query<unknown, unknown> | External<unknown, unknown>;
  readonly id: KeyId;
  memo: Memo | undefined;
  wasLoaded: boolean;
  /** Executions in a row that saw another value than the database had. It outlives the revisions that they move. */
  unstableAttempts: number;
}

export type Slot = InputSlot | DerivedSlot;

export interface Dependency {
  readonly slot: Slot;
  readonly digest: Digest;
}

export interface Memo {
  readonly bytes: Uint8Array;
  readonly digest: Digest;
  readonly dependencies: readonly Dependency[];
  readonly diagnostics: readonly Uint8Array[];
  /** Set when the query went on without a value that it asked for. Such a memo holds for one revision. */
  readonly isVolatile: boolean;
  decoded: { readonly value: unknown } | undefined;
  durability: Durability;
  verifiedAt: Revision;
}

export class Slots {
  readonly #families = new Map<string, Family>();

  constructor(definitions: readonly AnyDefinition[], bindings: readonly Binding[]) {
    for (const definition of definitions) {
      const known = this.#families.get(definition.name);
      if (known && known.definition !== definition) throw new Error(`Two definitions are named ${definition.name}`);
      this.#families.set(definition.name, { definition, binding: undefined, slots: new Map() });
    }
    for (const binding of bindings) {
      const family = this.#familyOf(binding.definition);
      if (family.binding) throw new Error(`${binding.definition.name} has two bindings`);
      family.binding = binding;
    }
  }

  at(definition: AnyDefinition, key: unknown): Slot {
    return slotIn(this.#familyOf(definition), idOf(key));
  }

  /** Finds the slot that a stored dependency names, unless its definition is gone. */
  named(name: string, id: KeyId): Slot | undefined {
    const family = this.#families.get(name);
    return family && slotIn(family, id);
  }

  readerOf(slot: InputSlot): ((key: unknown) => unknown) | undefined {
    const { binding } = this.#familyOf(slot.definition);
    return binding?.kind === "reader" ? binding.reader : undefined;
  }

  executorOf(slot: DerivedSlot): Executor<unknown, unknown> {
    const { binding } = this.#familyOf(slot.definition);
    if (binding?.kind !== "executor")
      throw new Error(`${slot.definition.name} has no executor: bind one with execute()`);
    return binding.executor;
  }

  *derived(): Generator<DerivedSlot> {
    for (const { slots } of this.#families.values()) {
      for (const slot of slots.values()) if (slot.kind === "derived") yield slot;
    }
  }

  drop(isUnwanted: (slot: Slot) => boolean): void {
    for (const { slots } of this.#families.values()) {
      for (const slot of slots.values()) if (isUnwanted(slot)) slots.delete(slot.id);
    }
  }

  clear(): void {
    for (const { slots } of this.#families.values()) slots.clear();
  }

  #familyOf(definition: AnyDefinition): Family {
    const family = this.#families.get(definition.name);
    if (family?.definition !== definition)
      throw new Error(`${definition.name} is not among the database's definitions`);
    return family;
  }
}

export function keyOf({ id }: Pick<Slot, "id">): unknown {
  return id.startsWith(ENCODED) ? decode(Buffer.from(id.slice(ENCODED.length), "latin1")) : id;
}

export function addressOf(slot: Slot): Address {
  return { name: slot.definition.name, key: keyOf(slot) };
}

// Callers get the decoded bytes, never what the query returned. Otherwise the order of an object's keys, which the
// digest ignores, would differ between a computed memo and a loaded one.
export function valueOf(memo: Memo): unknown {
  memo.decoded ??= { value: decode(memo.bytes) };
  return memo.decoded.value;
}

interface Family {
  readonly definition: AnyDefinition;
  readonly slots: Map<KeyId, Slot>;
  binding: Binding | undefined;
}

const ENCODED = "\0";

function idOf(key: unknown): KeyId {
  if (typeof key === "string" && !key.startsWith(ENCODED)) return key as KeyId;
  return (ENCODED + Buffer.from(encode(key)).toString("latin1")) as KeyId;
}

function slotIn({ definition, slots }: Family, id: KeyId): Slot {
  let slot = slots.get(id);
  if (slot) return slot;
  if (definition.kind === "input") {
    const durability = definition.durabilityOf(keyOf({ id }));
    slot = { kind: "input", definition, id, durability, current: undefined, wasRead: false };
  } else {
    slot = { kind: "derived", definition, id, memo: undefined, wasLoaded: false, unstableAttempts: 0 };
  }
  slots.set(id, slot);
  return slot;
}
