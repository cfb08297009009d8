// Checks a filter for the names of cases.

/** As for the runner, the pattern is a regular expression's source, or a literal such as `/cart/i`. */
export function patternFault(pattern: string): string | undefined {
  const [, source = pattern, modifiers] = /^\/(.*)\/([a-z]*)$/.exec(pattern) ?? [];
  try {
    RegExp(source, modifiers);
    return undefined;
  } catch (error) {
    return `${error instanceof Error ? error.message : pattern}. Put \\ before a special character.`;
  }
}
