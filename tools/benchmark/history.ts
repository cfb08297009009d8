// Moves the copy of a project through its git history.

import { fs, path } from "zx";
import { Refusal } from "./options.ts";
import type { Sandbox } from "./sandbox.ts";

export interface Commit {
  readonly id: string;
  readonly subject: string;
}

/** Oldest first along first parents, led by the one before them. Fewer if the history is shorter. */
export async function lastCommits(sandbox: Sandbox, count: number): Promise<[Commit, ...Commit[]]> {
  // In a worktree or a submodule `.git` is a file that leads out of the copy, and a checkout would move the original.
  if (!fs.lstatSync(path.join(sandbox.root, ".git"), { throwIfNoEntry: false })?.isDirectory()) {
    throw new Refusal(`${sandbox.subject.folder} is not the top of a git clone.`);
  }
  const log = await git(sandbox, ["log", "--first-parent", "--reverse", `-${count + 1}`, "--format=%h %s"]);
  const [base, ...rest] = [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, id = "", subject = ""]) => ({ id, subject }));
  if (!base || rest.length === 0) throw new Refusal("The project has only one commit.");
  return [base, ...rest];
}

/** `prepare` is a shell command, such as one that installs and builds. */
export async function checkOut(sandbox: Sandbox, { id }: Commit, prepare: string | undefined): Promise<void> {
  await git(sandbox, ["checkout", "--quiet", "--force", "--detach", id]);
  if (prepare === undefined) return;
  const { status, stdout, stderr } = await sandbox.run("sh", ["-c", prepare]);
  if (status !== 0) throw new Refusal(`${prepare} failed at ${id}:\n${(stdout + stderr).slice(-2000)}`);
}

async function git(sandbox: Sandbox, words: readonly string[]): Promise<string> {
  const own = ["--git-dir=.git", "--work-tree=.", "-c", "core.hooksPath=/dev/null"];
  const { status, stdout, stderr } = await sandbox.run("git", [...own, ...words]);
  if (status !== 0) throw new Refusal(`git ${words.join(" ")} failed:\n${stderr}`);
  return stdout;
}
