// The tracer's own session with V8's inspector, which answers at once within a thread.

import type { Session } from "node:inspector";
import { apply } from "./originals.ts";
import { isCallable, isObject } from "./patch.ts";

/** Absent in a Node built without the inspector, and in the parent process of `node --test`. */
export const session: Session | undefined = connect();

const originalPost: unknown = session && Reflect.get(session, "post");

function connect(): Session | undefined {
  try {
    const opened = new (process.getBuiltinModule("node:inspector").Session)();
    opened.connect();
    return opened;
  } catch {
    return undefined;
  }
}

/** Gives an empty answer for a method that fails. */
export function post(method: string, parameters: object = {}): Record<string, unknown> {
  let answer: Record<string, unknown> = {};
  const done = (_: unknown, result: unknown): void => {
    if (isObject(result)) answer = result;
  };
  if (isCallable(originalPost)) apply(originalPost, session, [method, parameters, done]);
  return answer;
}

export function objectsOf(value: unknown): Record<PropertyKey, unknown>[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** The value of a variable in the scope that directly encloses a function. */
export function scopedVariable(closure: unknown, name: string): unknown {
  const key = "dever.scope";
  const slot: { value: unknown } = { value: closure };
  Reflect.set(globalThis, key, slot);
  try {
    const { result } = post("Runtime.evaluate", { expression: `globalThis["${key}"].value`, objectGroup: key });
    const scopes = property(result, "[[Scopes]]");
    const objectId = idOf(property(property(scopes, "0"), name));
    slot.value = undefined;
    const functionDeclaration = `function () { globalThis["${key}"].value = this; }`;
    if (objectId) post("Runtime.callFunctionOn", { objectId, functionDeclaration });
    post("Runtime.releaseObjectGroup", { objectGroup: key });
    return slot.value;
  } finally {
    Reflect.deleteProperty(globalThis, key);
  }
}

function property(remote: unknown, name: string): unknown {
  const objectId = idOf(remote);
  if (!objectId) return undefined;
  const { result, internalProperties } = post("Runtime.getProperties", { objectId, ownProperties: true });
  return [...objectsOf(result), ...objectsOf(internalProperties)].find((found) => found.name === name)?.value;
}

function idOf(remote: unknown): unknown {
  return isObject(remote) ? remote.objectId : undefined;
}
