// A command that changes the shell for later stages, such as `cd` or `export`, and is repeated for each.

import type { Command } from "unbash";
import { shellWord } from "./word.ts";
import type { ShellWord } from "./word.ts";

/** `text` is always valid shell. The kinds other than `shell` can also be applied without one. */
export type Setting =
  | { readonly kind: "cd"; readonly text: string; readonly folder: string }
  | { readonly kind: "export"; readonly text: string; readonly variables: readonly (readonly [string, string])[] }
  | { readonly kind: "shell"; readonly text: string };

export const SETTING_COMMANDS: ReadonlySet<string> = new Set(["cd", "export", "unset", "set", ".", "source"]);

export function settingOf(command: Command, text: string): Setting | undefined {
  if (command.name === undefined) return command.redirects.length === 0 ? { kind: "shell", text } : undefined;
  if (!SETTING_COMMANDS.has(command.name.value)) return undefined;
  const words = command.args.map(shellWord);
  const [first] = words;
  if (command.prefix.length > 0 || command.redirects.length > 0) return { kind: "shell", text };
  if (command.name.value === "export") return exported(words, text);
  const plainCd = command.name.value === "cd" && words.length === 1 && first?.literal && !first.value.startsWith("-");
  return plainCd ? { kind: "cd", text, folder: first.value } : { kind: "shell", text };
}

export function exported(words: readonly ShellWord[], text: string): Setting {
  if (!words.every(({ literal, value }) => literal && isAssignment(value))) return { kind: "shell", text };
  const variables = words.map(({ value }) => splitAssignment(value));
  return { kind: "export", text, variables };
}

export function isAssignment(value: string): boolean {
  return /^[A-Za-z_]\w*=/.test(value);
}

export function splitAssignment(assignment: string): [string, string] {
  const equals = assignment.indexOf("=");
  return [assignment.slice(0, equals), assignment.slice(equals + 1)];
}

/** Shell lines that apply the settings, and stop at the first that fails. */
export function replay(settings: readonly Setting[]): string {
  return settings.map(({ text }) => `${text} || exit\n`).join("");
}
