// The `junit` and `github` reporters, with names and output that would break each format.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SaxesParser } from "saxes";
import { assertHas, manifest, openProject, testFile } from "./project.ts";

const NAME = `a<b> & "c" ]]> 100%, \0\x1b[31m\uffff\ud800 😀\r\n::error::name`;
const OUTPUT = "]]></system-out>\0\b\n  ::warning::output\r::notice::return ##[error]old";

const files = {
  "package.json": manifest({ test: "node --test; sh lint.sh" }),
  "lint.sh": `printf '::add-'; printf 'mask::step\\n'; exit 3`,
  "a,b.test.js": testFile(`console.log(${JSON.stringify(OUTPUT)});\nthrow new Error("50%\\n::error::message");`, NAME),
  "broken.test.js": "const",
  "fine.test.js": `${testFile()}require("node:test").skip("later");`,
};

/** saxes throws at anything that is not well-formed XML 1.0. */
function parseXml(text) {
  const open = [{ children: [], text: "" }];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    const element = { tag: name, ...attributes, children: [], text: "" };
    open.at(-1).children.push(element);
    open.push(element);
  });
  parser.on("text", (part) => (open.at(-1).text += part));
  parser.on("closetag", () => open.pop());
  parser.write(text).close();
  return open[0].children[0];
}

test("reporters for CI", async (t) => {
  const project = openProject(t, files);
  const report = (reporter, ...flags) => project.run(["test", "--affected", "--reporter", reporter, ...flags]);

  await t.test("github issues its own commands and no others", async () => {
    const { status, stdout, stderr } = await project.run(["test", "--reporter=github"], {
      env: { GITHUB_WORKSPACE: project.folder },
    });
    const commands = `${stdout}\n${stderr}`.split(/\r\n?|\n/).filter((line) => /^\s*::|##\[/.test(line));
    assert.equal(status, 1);
    assertHas(commands, [
      /^::error file=project\/a%2Cb.test.js,line=5,col=\d+,title=a%2Cb.test.js > a<b> [^:,]*100%25%2C[^:,]*name::50%25%0A[^\n]*message$/,
      /^::error file=project\/broken.test.js,line=1,[^:]*::.*SyntaxError/,
      /^::error title=step sh lint.sh::.*3/,
    ]);
    assert.match(stdout, /^test result: FAILED. 1 passed; 2 failed; 0 not run$/m);
    assert.match(stderr, /mask::step/);
  });

  await t.test("junit has every case, of reused files too", async () => {
    const { status, stdout } = await report("junit");
    assert.equal(status, 1);
    assertHas(parseXml(stdout), {
      tag: "testsuites",
      tests: "5",
      failures: "2",
      errors: "1",
      skipped: "1",
      children: [
        {
          name: "a,b.test.js",
          children: [
            { name: /^a<b> & "c" \]\]> 100%, \\x00.*😀.*name$/, children: [{ tag: "failure", message: "50%" }] },
            { tag: "system-out", text: /^\]\]><\/system-out>\\x00\\x08\n/ },
          ],
        },
        { children: { 0: { name: "broken.test.js", children: [{ tag: "error", text: /SyntaxError/ }] } } },
        { children: [{ tag: "properties" }, { name: "works", children: [] }, { children: [{ tag: "skipped" }] }] },
        { name: "steps", children: [{ name: "sh lint.sh", children: [{ tag: "failure" }] }] },
      ],
    });
  });

  await t.test("exit status 2 is an error in each form", async () => {
    for (const [id, flags] of Object.entries({ "no-script": ["--script", "<absent>"], usage: ["--jbos"] })) {
      const [junit, github] = [await report("junit", ...flags), await report("github", ...flags)];
      assert.deepEqual([junit.status, github.status], [2, 2]);
      assertHas(parseXml(junit.stdout), { errors: "1", children: [{ children: [{ name: id }] }] });
      assert.match(junit.stderr, /^error: /);
      assert.match(github.stdout, new RegExp(`^::error title=dever-client%3A ${id}::[^\\n]+\\n$`));
    }
  });
});
