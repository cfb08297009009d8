// Declares inputs and queries, and binds them to the code that reaches the outside world.

import { digestOf, type Digest } from "./canonical.ts";

/** How rarely an input changes. A change to a low one does not walk memos that depend only on high ones. */
export type Durability = "low" | "high";

interface Named<K, V> {
  readonly name: string;
  /** Never present. It carries the types, as a method so that every definition is an `AnyDefinition`. */
  signature?(key: K): V;
}

export interface Input<K, V> extends Named<K, V> {
  readonly kind: "input";
  durabilityOf(key: K): Durability;
}

export interface Query<K, V> extends Named<K, V> {
  readonly kind: "query";
  readonly version: Version;
  compute(context: Context, key: K): V | Promise<V>;
}

export interface External<K, V> extends Named<K, V> {
  readonly kind: "external";
  readonly version: Version;
}

export type Definition<K, V> = Input<K, V> | Query<K, V> | External<K, V>;
export type AnyDefinition = Definition<unknown, unknown>;

/** Stored memos of another version of a query are not used. */
export type Version = string | number;

export interface Context {
  /** Reads a value and records it as a dependency. The value is shared: do not change it. */
  readonly get: <K, V>(definition: Definition<K, V>, key: NoInfer<K>) => Promise<V>;
  /** Aborts when the revision moves or no caller waits any more. */
  readonly signal: AbortSignal;
  /** Stores a canonical value with the memo. */
  readonly report: (diagnostic: unknown) => void;
}

/** Something that an executor used without asking the database. */
export interface Read {
  readonly definition: AnyDefinition;
  readonly key: unknown;
  readonly seen?: Digest;
}

export interface Execution<V> {
  readonly value: V;
  readonly reads?: readonly Read[];
}

export type Executor<K, V> = (key: K, context: Context) => Execution<V> | Promise<Execution<V>>;

export type Binding =
  | { readonly kind: "reader"; readonly definition: AnyDefinition; readonly reader: (key: unknown) => unknown }
  | { readonly kind: "executor"; readonly definition: AnyDefinition; readonly executor: Executor<unknown, unknown> };

export function defineInput<K, V>(options: {
  readonly name: string;
  readonly durability?: Durability | ((key: K) => Durability);
}): Input<K, V> {
  const { name, durability = "low" } = options;
  return { kind: "input", name, durabilityOf: typeof durability === "function" ? durability : () => durability };
}

export function defineQuery<K, V>(options: {
  readonly name: string;
  readonly version?: Version;
  readonly compute: (context: Context, key: K) => V | Promise<V>;
}): Query<K, V> {
  return { kind: "query", name: options.name, version: options.version ?? 0, compute: options.compute };
}

export function defineExternal<K, V>(options: { readonly name: string; readonly version?: Version }): External<K, V> {
  return { kind: "external", name: options.name, version: options.version ?? 0 };
}

/** The reader is called when a key is first needed in this process, and again when an executor saw another value. */
export function provide<K, V>(input: Input<K, V>, reader: (key: NoInfer<K>) => NoInfer<V>): Binding {
  return { kind: "reader", definition: input, reader: (key) => reader(key as K) };
}

export function execute<K, V>(external: External<K, V>, executor: Executor<NoInfer<K>, NoInfer<V>>): Binding {
  return { kind: "executor", definition: external, executor: (key, context) => executor(key as K, context) };
}

/** A third argument is the value that the executor saw, also when it is `undefined`. */
export function read<K, V>(definition: Definition<K, V>, key: NoInfer<K>, ...seen: [] | [seen: NoInfer<V>]): Read {
  return seen.length === 0 ? { definition, key } : { definition, key, seen: digestOf(seen[0]) };
}
