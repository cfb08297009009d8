// Generates small programs, crowded with functions that share a few names, and edits of them.

/** Code as a tree, in which any part can be generated again by the rule that made it. */
export interface Part {
  rule: keyof typeof rules;
  pieces: (string | Part)[];
}

export type Random = (below: number) => number;

/** `$rule` stands for a part. The first choice of each rule ends the recursion. */
const rules = {
  name: ["a", "b", "c", "parseInt"],
  key: ["p", "q", "__proto__"],
  number: ["1", "2", "3"],
  kind: ["function", "function", "function*"],
  parameters: ["", "", "$name", "$name = $value", "x, y", "...x"],
  directive: ["", "", "", "'use strict';"],
  body: ["return $number;", "$directive $statements return $value;", "$statements"],
  function: [
    "() => $number",
    "($parameters) => $value",
    "($parameters) => { $body }",
    "$kind ($parameters) { $body }",
    "$kind $name($parameters) { $body }",
  ],
  member: ["$key() { $body }", "get $key() { $body }", "[see($value)]($parameters) { $body }"],
  element: [
    "$key = $value;",
    "$member",
    "static $member",
    "static { $statements }",
    "constructor($parameters) { $body }",
  ],
  value: [
    "$number",
    "$name",
    "$name",
    "typeof $name",
    "$function",
    "call($name)",
    "call($name, $value)",
    "call($value)",
    "this === undefined",
    "({ $member, $key: $value })",
    "({ $name })",
    "class { $element $element }",
    "call($value)?.$key",
    "arguments[0]",
    "($name = $value)",
    "(($name) = $value)",
  ],
  statement: [
    "see($number);",
    "see($value);",
    "see(call($name));",
    "see(call(() => $name));",
    "try { see($value); } catch {}",
    "$kind $name($parameters) { $body }",
    "$kind $name($parameters) { $body }",
    "const $name = $function;",
    "const $name = $function;",
    "var $name = $value;",
    "var $name;",
    "{ $statements }",
    "function arguments() { $body }",
  ],
  statements: ["$statement"],
};

/** `see` records all that a value shows, short of a function's text. `call` bounds the recursion. */
const prelude = `
var fuel = 200;
module.exports = [];
function see(value) {
  var isObject = Object(value) === value;
  module.exports.push(isObject ? Reflect.ownKeys(value).map((key) => key + (/name|length/.test(key) ? value[key] : "")) : String(value));
  return "p";
}
function call(target, argument) {
  if (typeof target !== "function" || fuel-- < 0) return target;
  try {
    if (Object.getOwnPropertyDescriptor(target, "prototype")?.writable === false) return new target(argument);
    var result = target(argument);
    return result?.next ? result.next().value : result;
  } catch (error) {
    return error.name;
  }
}
`;

export function generate(random: Random, rule: Part["rule"] = "statements", depth = 9): Part {
  if (rule === "statements") {
    const length = depth === 9 ? 3 + random(4) : random(3);
    return { rule, pieces: Array.from({ length }, () => generate(random, "statement", depth - 1)) };
  }
  const choices = rules[rule];
  const choice = choices[depth <= 0 && rule !== "name" && rule !== "number" ? 0 : random(choices.length)];
  const pieces = choice.split(/\$([a-z]+)/);
  return {
    rule,
    pieces: pieces.map((piece, index) => (index % 2 ? generate(random, piece as Part["rule"], depth - 1) : piece)),
  };
}

export function edit(random: Random, program: Part): Part {
  const copy = structuredClone(program);
  const parts = partsOf(copy);
  const pick = (among: Part[]) => among[random(among.length)];
  const { pieces } = pick(parts.filter((part) => part.rule === "statements"));
  const insert = (...added: Part["pieces"]) => pieces.splice(random(pieces.length + 1), 0, ...added);
  const remove = () => pieces.splice(random(pieces.length), 1);
  const target = pick(parts);
  const twin = pick(parts.filter((part) => part.rule === target.rule));
  const edits = [
    () => insert(generate(random, "statement", 4)),
    () => remove(),
    () => insert(...remove()),
    () => (target.pieces = generate(random, target.rule, 4).pieces),
    () => ([target.pieces, twin.pieces] = [structuredClone(twin.pieces), structuredClone(target.pieces)]),
  ];
  edits[random(edits.length)]();
  return copy;
}

export function print(program: Part): string {
  return prelude + textOf(program);
}

function textOf(piece: string | Part): string {
  return typeof piece === "string" ? piece : piece.pieces.map(textOf).join("");
}

function partsOf(part: Part): Part[] {
  return [part, ...part.pieces.flatMap((piece) => (typeof piece === "string" ? [] : partsOf(piece)))];
}
