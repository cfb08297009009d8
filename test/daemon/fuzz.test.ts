// Seeded damage to a client's messages and to the tracer's logs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import { decodeClientMessage } from "../../daemon/decode.ts";
import { encodeMessage } from "../../daemon/protocol/messages.ts";
import { readLogs, recordsOf } from "../../native/trace/logs.ts";
import { tracedEnvironment } from "../../native/trace/records.ts";
import { checkout, temporaryFolder } from "./fixture.ts";

const seeded = { seed: 5, numRuns: 1000 };
const damage = fc.tuple(fc.nat(), fc.nat(8), fc.uint8Array({ maxLength: 8 }), fc.boolean());

/** Replaces some bytes by others, and may cut off the rest. */
function damaged(bytes, [place, removed, added, isCut]) {
  const at = place % bytes.length;
  return Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(isCut ? bytes.length : at + removed)]);
}

const request = {
  kind: "command",
  identity: "build",
  command: { name: "why", paths: ["a"], runnerArguments: [], timeoutMs: 5, target: "a.js" },
  caller: { folder: "/shop", environment: { KEY: "secret" }, node: { path: "/bin/node", version: "v20.19.0" } },
};
const decode = (message) => decodeClientMessage(encodeMessage(message), "build");

test("damaged bytes never throw, and leave the decoder as it was", () => {
  const bytes = Buffer.from(encodeMessage(request));
  const check = fc.property(damage, (each) => {
    assert.doesNotMatch(decodeClientMessage(damaged(bytes, each), "build").field ?? "", /KEY|secret/);
    assert.deepEqual(decode(request), request);
  });
  fc.assert(check, seeded);
});

test("a field of the wrong type is named", () => {
  const fields = ["command", "caller"].flatMap((part) => Object.keys(request[part]).map((key) => [part, key]));
  const typeOf = (value) => Object.prototype.toString.call(value);
  const check = fc.property(fc.constantFrom(...fields), fc.jsonValue(), ([part, key], value) => {
    fc.pre(typeOf(value) !== typeOf(request[part][key]));
    const decoded = decode({ ...request, [part]: { ...request[part], [key]: value } });
    assert.deepEqual(decoded, { kind: "malformed", field: `${part}.${key}` });
  });
  fc.assert(check, seeded);
});

test("a page's earlier address must have a port and a whole token", () => {
  const watch = {
    ...request.command,
    name: "watch",
    steps: true,
    bail: false,
    allCases: false,
    poll: false,
    check: false,
    build: false,
  };
  const kindFor = (earlierUrl) => decode({ ...request, command: { ...watch, page: { port: 0, earlierUrl } } }).kind;
  const token = "a".repeat(32);
  const urls = [`http://127.0.0.1:81/${token}/`, "", "http://127.0.0.1:81//", `http://127.0.0.1:99999/${token}/`];
  assert.deepEqual(urls.map(kindFor), ["command", "malformed", "malformed", "malformed"]);
});

test("millions of wrong items are refused as one", () => {
  const command = { ...request.command, paths: Array.from(new Uint8Array(4e6)) };
  assert.deepEqual(decode({ ...request, command }), { kind: "malformed", field: "command.paths" });
});

test("another build's command may have any shape", () => {
  assert.deepEqual(decode({ kind: "command", identity: "later", command: 7 }), { kind: "foreign" });
});

function realLog(t) {
  const folder = temporaryFolder();
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const script = path.join(folder, "a.js");
  fs.writeFileSync(script, `const fs = require("fs"); fs.readdirSync(__dirname); fs.existsSync(process.env.X + "");`);
  const tracerPath = path.join(checkout, "dist/tracer.cjs");
  const settings = { folder, codeFolder: folder, tracerPath, role: "child", coverage: true, token: "a" };
  execFileSync(process.execPath, [script], { env: tracedEnvironment(undefined, settings) });
  const file = path.join(folder, String(fs.readdirSync(folder).find((name) => name.endsWith(".trace"))));
  const [whole] = readLogs(folder);
  assert.deepEqual([whole.isDamaged, recordsOf([whole], "listing", "end").length], [false, 2]);
  const readAs = (bytes) => (fs.writeFileSync(file, bytes), readLogs(folder)[0]);
  return { bytes: fs.readFileSync(file), whole, readAs };
}

test("a log gives all its records, or says that it is damaged", (t) => {
  const { bytes, whole, readAs } = realLog(t);
  const check = fc.property(damage, (each) => {
    const thread = readAs(damaged(bytes, each));
    if (!thread.isDamaged) assert.deepEqual(thread, whole);
  });
  fc.assert(check, seeded);
  for (let end = bytes.indexOf("\n"); end < bytes.length - 1; end = bytes.indexOf("\n", end + 1))
    assert.ok(readAs(bytes.subarray(0, end + 1)).isDamaged, `cut after a line, at ${end}`);
});

test("a record of the wrong shape is damage, though its checksum is right", (t) => {
  const { whole, readAs } = realLog(t);
  const records = [...whole.records.values()].flat();
  const check = fc.property(fc.nat(records.length - 1), fc.nat(), fc.jsonValue(), (index, field, value) => {
    const [key, old] = Object.entries(records[index])[field % Object.keys(records[index]).length];
    fc.pre(value !== null && typeof value !== typeof old);
    const changed = records.with(index, { ...records[index], [key]: value });
    const lines = Buffer.from(changed.map((each) => `${JSON.stringify(each)}\n`).join(""));
    assert.ok(readAs(Buffer.concat([Buffer.from(Uint32Array.of(lines.length, crc32(lines)).buffer), lines])).isDamaged);
  });
  fc.assert(check, seeded);
});
