// Finds what ties the commands of a script to one shell, so that they cannot run as separate stages.

import { forEachChild } from "unbash";
import type { SyntaxNode } from "unbash";
import { SETTING_COMMANDS } from "./setting.ts";

/** What makes a whole script unsplittable, wherever it is. */
export function scriptHazard(script: SyntaxNode): string | undefined {
  return search(script, (node) => {
    if (node.type === "HereDoc") return "a here-document";
    if (node.type === "Statement" && node.background === true) return "`&`";
    if (node.type === "SimpleExpansion" && node.text === "$?") return "`$?`";
    if (node.type === "ParameterExpansion" && node.parameter === "?") return "`$?`";
    return undefined;
  });
}

const SHELL_COMMANDS = new Set(
  "alias declare eval exec exit popd pushd read readonly return shopt trap typeset ulimit umask".split(" "),
);

/** What in a step would change the shell for the commands after it. */
export function stepHazard(node: SyntaxNode): string | undefined {
  if (node.type === "Function") return "a shell function";
  if (node.type === "Command") {
    if (node.name === undefined) return node.redirects.length === 0 ? "a conditional assignment" : undefined;
    const name = node.name.value;
    return SHELL_COMMANDS.has(name) || SETTING_COMMANDS.has(name) ? `\`${name}\`` : undefined;
  }
  if (node.type === "Subshell" || (node.type === "Pipeline" && node.commands.length > 1)) return undefined;
  return firstOfChildren(node, stepHazard);
}

const REPEATABLE_COMMANDS = new Set(
  "basename cat cd cut dirname echo find git grep head ls pwd readlink realpath sed sort tr which xargs".split(" "),
);

/** Whether a setting gives the same value each time: `$(pwd)` does, `$(mktemp -d)` may not. */
export function isRepeatable(setting: SyntaxNode): boolean {
  const cause = search(setting, (node) => {
    if (node.type === "SimpleExpansion" && (node.text === "$$" || node.text === "$RANDOM")) return node.text;
    const name = node !== setting && node.type === "Command" ? node.name?.value : undefined;
    return name === undefined || REPEATABLE_COMMANDS.has(name) ? undefined : name;
  });
  return cause === undefined;
}

/** How to name a construct that holds the runner. */
export function constructName(node: SyntaxNode): string {
  if (node.type === "Pipeline") return node.commands.length > 1 ? "a pipe" : "`!`";
  if (node.type === "Subshell") return "a subshell";
  if (node.type === "For" || node.type === "While") return "a loop";
  return node.type === "Command" ? "a command substitution" : "a compound command";
}

type Test = (node: SyntaxNode) => string | undefined;

function search(node: SyntaxNode, test: Test): string | undefined {
  return test(node) ?? firstOfChildren(node, (child) => search(child, test));
}

function firstOfChildren(node: SyntaxNode, test: Test): string | undefined {
  let found: string | undefined;
  forEachChild(node, (child) => {
    found ??= test(child);
  });
  return found;
}
