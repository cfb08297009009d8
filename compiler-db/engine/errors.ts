// Names the failures that the engine itself raises.

import { inspect } from "node:util";

/** One query or input with one key. */
export interface Address {
  readonly name: string;
  readonly key: unknown;
}

export class CycleError extends Error {
  override readonly name = "CycleError";
  /** Each step waits for the next. The first and the last are the same. */
  readonly path: readonly Address[];

  constructor(path: readonly Address[]) {
    super(`Query cycle: ${path.map(describe).join(" -> ")}`);
    this.path = path;
  }
}

/** An executor kept seeing a value other than the one that the database has. */
export class UnstableReadError extends Error {
  override readonly name = "UnstableReadError";
  readonly external: Address;
  readonly read: Address;

  constructor(external: Address, read: Address) {
    super(`${describe(read)} kept changing while ${describe(external)} read it. Try again once it is at rest.`);
    this.external = external;
    this.read = read;
  }
}

export function describe({ name, key }: Address): string {
  return `${name}(${inspect(key, { breakLength: Infinity })})`;
}
