// If what a program executed keeps its digests through an edit, the edited program gives the same result.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { matchRanges } from "../../native/oxc/match.ts";
import { Parser } from "../../native/oxc/parser.ts";
import { nodePaths, runCovered } from "./coverage.ts";
import { edit, generate, print, type Random } from "./programs.ts";

const firstSeed = Number(process.env.DEVER_TEST_SEED ?? 1);
const seedCount = Number(process.env.DEVER_TEST_SEEDS ?? 2);
const programsPerSeed = 100;
const editsPerProgram = 10;

const parser = new Parser(process.execPath);
after(() => parser.stop());

function seeded(seed: number): Random {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

test("a verdict that holds equals a fresh run", async (context) => {
  const counts = { held: 0, differed: 0 };
  for (let seed = firstSeed; seed < firstSeed + seedCount; seed += 1) {
    const random = seeded(seed);
    const texts = Array.from({ length: programsPerSeed }, () => generate(random)).flatMap((program) => [
      print(program),
      ...Array.from({ length: editsPerProgram }, () => print(edit(random, program))),
    ]);
    const runs = runCovered(texts, nodePaths[seed % nodePaths.length]);
    const descriptions = await Promise.all(texts.map((text) => parser.describe(text)));

    for (const [index, description] of descriptions.entries()) {
      if (description.kind !== "tree") continue;
      const executed = matchRanges(description.nodes, runs[index].ranges)?.map((each) => description.nodes[each]);
      assert.ok(executed, `Seed ${seed}: a range matches no function in ${texts[index]}`);
      // Every pair in a program's family is an edit, in either direction.
      const first = index - (index % (editsPerProgram + 1));
      for (let other = first; other <= first + editsPerProgram; other += 1) {
        const edited = descriptions[other];
        if (edited.kind !== "tree" || texts[other] === texts[index]) continue;
        if (runs[other].result !== runs[index].result) counts.differed += 1;
        if (!executed.every(({ id, digest }) => edited.nodes.some((node) => node.id === id && node.digest === digest)))
          continue;
        counts.held += 1;
        assert.equal(runs[other].result, runs[index].result, `Seed ${seed}: ${texts[index]}\nbecame${texts[other]}`);
      }
    }
  }
  context.diagnostic(JSON.stringify(counts));
  assert.ok(Math.min(counts.held, counts.differed) > 500 * seedCount, "the programs exercise both outcomes");
});
