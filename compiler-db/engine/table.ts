// Keeps canonical values under string keys in one range of an LMDB database, each row with a checksum.

import { hash } from "node:crypto";
import type { RootDatabase } from "lmdb";
import { decode, digestBytes, encode } from "./canonical.ts";

export type Rows = RootDatabase<Buffer, Buffer>;

export interface Table<V> {
  /** A damaged row reads as absent. */
  get(key: string): V | undefined;
  /** As `get`, without decoding the value. */
  has(key: string): boolean;
  put(key: string, value: V): void;
  remove(key: string): void;
  /** Reads one row at a time. The table may be changed meanwhile. */
  entries(): IterableIterator<[key: string, value: V]>;
  clear(): void;
  /** Reads no values, so damaged rows count too. */
  count(): number;
}

export interface Access {
  /** Throws once the store is closed. */
  readonly rows: () => Rows;
  /** Runs `body` in the open transaction, or in one of its own. */
  readonly write: (body: () => void) => void;
}

export function openTable<V>({ rows, write }: Access, name: string): Table<V> {
  if (name.includes("\0") || Buffer.byteLength(name) > MAX_NAME_BYTES) {
    throw new Error(`A table's name has at most ${MAX_NAME_BYTES} bytes and no NUL`);
  }
  const start = Buffer.from(`${name}\0`);
  const end = Buffer.from(`${name}\x01`);
  const rowKeys = (): Buffer[] => Array.from(rows().getKeys({ start, end }), (rowKey) => Buffer.from(rowKey));
  const readRow = (rowKey: Buffer): [string, V] | undefined => {
    const row = rows().getBinary(rowKey);
    return row && isIntact(rowKey, row) ? (decode(row.subarray(CHECKSUM_BYTES)) as [string, V]) : undefined;
  };
  return {
    get: (key) => readRow(rowKeyOf(start, key))?.[1],
    has(key) {
      const rowKey = rowKeyOf(start, key);
      const row = rows().getBinary(rowKey);
      return row !== undefined && isIntact(rowKey, row);
    },
    put(key, value) {
      const rowKey = rowKeyOf(start, key);
      const payload = encode([key, value]);
      write(() => rows().putSync(rowKey, Buffer.concat([checksum(rowKey, payload), payload])));
    },
    remove(key) {
      write(() => rows().removeSync(rowKeyOf(start, key)));
    },
    *entries() {
      for (const rowKey of rowKeys()) {
        const entry = readRow(rowKey);
        if (entry) yield entry;
      }
    },
    clear() {
      write(() => {
        for (const rowKey of rowKeys()) rows().removeSync(rowKey);
      });
    },
    count: () => rows().getKeysCount({ start, end }),
  };
}

export function isIntact(rowKey: Buffer, row: Buffer): boolean {
  return checksum(rowKey, row.subarray(CHECKSUM_BYTES)).equals(row.subarray(0, CHECKSUM_BYTES));
}

const CHECKSUM_BYTES = 16;
// Together these stay under LMDB's limit of 1,978 bytes for a key.
const MAX_NAME_BYTES = 200;
const MAX_KEY_BYTES = 1500;

// A key that does not fit, or that UTF-8 cannot hold, goes by its digest. No UTF-8 text starts with 0xff.
function rowKeyOf(prefix: Buffer, key: string): Buffer {
  if (key.isWellFormed() && Buffer.byteLength(key) <= MAX_KEY_BYTES) return Buffer.concat([prefix, Buffer.from(key)]);
  return Buffer.concat([prefix, Buffer.of(0xff), Buffer.from(digestBytes(key), "hex")]);
}

function checksum(rowKey: Buffer, payload: Uint8Array): Buffer {
  return hash("sha256", Buffer.concat([rowKey, payload]), "buffer").subarray(0, CHECKSUM_BYTES);
}
