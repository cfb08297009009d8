// The real command line on a pseudo-terminal, read as a terminal emulator shows it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import xterm from "@xterm/headless";
import { builtClient } from "../daemon/fixture.ts";

export const whyNoTerminal = process.platform === "linux" ? false : "needs the `script` of util-linux";

export function openTerminal(t, project, words, { columns = 100, rows = 40, env = {} } = {}) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const changes = new EventEmitter();
  const nameFile = path.join(project.folder, "tty");
  const line = [
    `tty > "${nameFile}"; stty cols ${columns} rows ${rows}; before=$(stty -g); echo from the shell`,
    `"${process.execPath}" "${builtClient}" ${words}; status=$?`,
    `[ "$before" = "$(stty -g)" ] && echo "exit $status, modes restored"`,
  ].join("\n");
  const child = spawn("script", ["-qfc", line, "/dev/null"], {
    cwd: project.root,
    env: { ...project.env, TERM: "xterm-256color", SHELL: "/bin/sh", ...env },
  });
  const ended = once(child, "close");
  let written = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    written += text;
    emulator.write(text, () => changes.emit("drawn"));
  });
  t.after(() => (child.kill("SIGKILL"), ended));

  const rowsOf = (from, to) =>
    Array.from({ length: to - from }, (_, at) => emulator.buffer.active.getLine(from + at).translateToString(true));
  const screen = () => rowsOf(emulator.buffer.active.baseY, emulator.buffer.active.length).join("\n").trimEnd();

  /** Gives the screen once it matches every pattern. */
  async function shows(...patterns) {
    const signal = AbortSignal.timeout(60_000);
    while (!patterns.every((pattern) => pattern.test(screen()))) {
      await once(changes, "drawn", { signal }).catch(() =>
        assert.fail(`no ${patterns.find((pattern) => !pattern.test(screen()))} in:\n${screen()}`),
      );
    }
    return screen();
  }

  /** The palette index of the colour in which this text starts, or -1. */
  function colourOf(text) {
    const all = rowsOf(0, emulator.buffer.active.length);
    const row = all.findLastIndex((each) => each.includes(text));
    return emulator.buffer.active.getLine(row).getCell(all[row].indexOf(text)).getFgColor();
  }

  function resize(cols, newRows) {
    emulator.resize(cols, newRows);
    execFileSync("stty", ["-F", fs.readFileSync(nameFile, "utf8").trim(), "cols", `${cols}`, "rows", `${newRows}`]);
  }

  return {
    shows,
    colourOf,
    resize,
    press: (keys) => void child.stdin.write(keys),
    scrollback: () => rowsOf(0, emulator.buffer.active.baseY).join("\n"),
    written: () => written,
  };
}
