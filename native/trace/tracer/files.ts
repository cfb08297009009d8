// Patches `fs`, in its synchronous, callback and promise forms.

import fs from "node:fs";
import * as disk from "./disk.ts";
import { untracked } from "./log.ts";
import { isLoading, noteLoadedText, readKind } from "./modules.ts";
import { apply, dirname } from "./originals.ts";
import { before, isCallable, isObject, safely, type Wrapper, wrap } from "./patch.ts";
import { watchStats } from "./stats.ts";

/** Observes a call before it is made. What it returns sees the result if the call succeeds, and may replace it. */
type Rule = (path: string, args: readonly unknown[]) => ((result: unknown) => unknown) | void;

const { O_APPEND, O_CREAT, O_EXCL, O_RDWR, O_TRUNC, O_WRONLY, X_OK, COPYFILE_EXCL } = fs.constants;

let inside = false;
/** The path that each descriptor was last opened with. */
const opened = new Map<unknown, string>();

const RULES: Readonly<Record<string, Rule>> = {
  open: (path, args) => {
    const after = opens(path, args[1]);
    return (result) => {
      noteOpened(path, result);
      return after ? after(result) : result;
    };
  },
  writeFile: (path, args) => opens(path, option(args[2], "flag") ?? "w"),
  appendFile: (path, args) => opens(path, option(args[2], "flag") ?? "a"),
  access: (path, args) =>
    typeof args[1] === "number" && args[1] & X_OK ? disk.observeRead(path) : disk.observePresence(path),
  stat: (path) => {
    disk.observePresence(path);
    return watchStats(path);
  },
  lstat: (path) => {
    disk.observeEntry(path);
    return watchStats(path);
  },
  readlink: disk.observeEntry,
  realpath: disk.observeReal,
  readdir: lists,
  opendir: lists,
  mkdir: makesFolder,
  mkdtemp: makesTemporaryFolder,
  mkdtempDisposable: makesTemporaryFolder,
  unlink: removes,
  rm: (path, args) =>
    option(args[1], "force") && option(args[1], "recursive") ? owns(disk.placeOf(path)) : removes(path),
  rmdir: (path) => {
    disk.observeListing(path, "folder");
    return removes(path);
  },
  rename: (path, args) => {
    disk.observeListing(path, "files");
    const [from, to] = [removes(path), creates(args[1], false)];
    return (result) => to(from(result));
  },
  copyFile: (path, args) => {
    disk.observeRead(path);
    const target = disk.pathOf(args[1]);
    return target ? opens(target, typeof args[2] === "number" && args[2] & COPYFILE_EXCL ? "wx" : "w") : undefined;
  },
  cp: (path, args) => {
    disk.observeListing(path, "files");
    const target = disk.pathOf(args[1]);
    if (target === undefined) return undefined;
    const made = disk.statOf(target) ? undefined : makesFolder(target, [target, { recursive: true }]);
    const copiesAll = !option(args[2], "filter") && option(args[2], "force") !== false;
    return (result) => {
      if (copiesAll) disk.observeCopies(path, target);
      return made ? made(result) : result;
    };
  },
  link: (path, args) => {
    disk.observeRead(path);
    return creates(args[1], true);
  },
  symlink: (_, args) => creates(args[1], true),
  truncate: disk.observePresence,
  chmod: disk.observePresence,
  chown: disk.observePresence,
  utimes: disk.observePresence,
  watch: disk.observePresence,
};

export function traceFiles(): void {
  // A filter is the test's own code, and so must stay in sight.
  wrap(fs, "cpSync", (original, self, args) => (option(args[2], "filter") ? apply : unobserved)(original, self, args));
  for (const [name, rule] of Object.entries(RULES)) {
    wrap(fs, `${name}Sync`, synchronous(rule));
    if (name === "watch") wrap(fs, name, synchronous(rule));
    else wrap(fs, name, withCallback(rule));
    wrap(fs.promises, name, name === "watch" ? synchronous(rule) : withPromise(rule));
  }
  wrap(fs.realpathSync, "native", synchronous(disk.observeReal));
  wrap(fs.realpath, "native", synchronous(disk.observeReal));
  wrap(fs, "existsSync", synchronous(disk.observePresence));
  wrap(
    fs,
    "openAsBlob",
    synchronous((path) => disk.observeRead(path)),
  );
  wrap(fs, "readFileSync", readsWholeFile);
  wrap(fs, "readFile", readsWholeFile);
  wrap(fs.promises, "readFile", readsWholeFile);
  wrap(fs, "fstatSync", synchronous(watchStats));
  wrap(fs, "fstat", withCallback(watchStats));
  before(process, "loadEnvFile", (args) => disk.observeRead(disk.pathOf(args[0] ?? ".env") ?? "/"));
  refuseEarlyGlob();
}

/**
 * For a call that is observed as a whole and uses the public `fs` itself: `readFileSync` opens its file, which must not
 * count as a second, plain read, and a resolver follows links, which its trail covers.
 */
export function unobserved(...[original, self, args]: Parameters<Wrapper>): unknown {
  const outer = inside;
  inside = true;
  try {
    return apply(original, self, args);
  } finally {
    inside = outer;
  }
}

function readsWholeFile(...[original, self, args]: Parameters<Wrapper>): unknown {
  const kind = safely(() => {
    const path = isLoading(args[0]) ? args[0] : disk.pathOf(args[0]);
    if (path === undefined) return undefined;
    const found = readKind(path, args[0], readsWholeFile);
    disk.observeRead(path, found);
    return found;
  });
  const result = unobserved(original, self, args);
  if (kind === "load") noteLoadedText(result);
  return result;
}

function observe(rule: Rule, args: readonly unknown[]): ((result: unknown) => unknown) | undefined {
  if (inside) return undefined;
  const after = safely(() => {
    const path = rule === watchStats ? opened.get(args[0]) : disk.pathOf(args[0]);
    return path === undefined ? undefined : rule(path, args);
  });
  return after ? (result) => safely(() => after(result)) ?? result : undefined;
}

function synchronous(rule: Rule): Wrapper {
  return (original, self, args) => {
    const after = observe(rule, args);
    const result = apply(original, self, args);
    return after ? after(result) : result;
  };
}

function withCallback(rule: Rule): Wrapper {
  return (original, self, args) => {
    const after = observe(rule, args);
    const callback = args.at(-1);
    if (!after || !isCallable(callback)) return apply(original, self, args);
    function observed(this: unknown, ...results: unknown[]): unknown {
      if (!results[0]) {
        const result = after?.(results[1]);
        if (results.length > 1) results[1] = result;
      }
      return isCallable(callback) ? apply(callback, this, results) : undefined;
    }
    return apply(original, self, [...args.slice(0, -1), observed]);
  };
}

function withPromise(rule: Rule): Wrapper {
  return (original, self, args) => {
    const after = observe(rule, args);
    const result = apply(original, self, args);
    return after && isObject(result) && isCallable(result.then) ? result.then(after) : result;
  };
}

function opens(path: string, flags: unknown): ReturnType<Rule> {
  const bits = typeof flags === "string" ? bitsOf(flags) : typeof flags === "number" ? flags : 0;
  if (bits & O_CREAT) disk.observePresence(dirname(path));
  if (!(bits & O_CREAT) || bits & O_EXCL) disk.observePresence(path);
  if (bits & (O_TRUNC | O_EXCL)) return owns(disk.realOf(path));
  if (!(bits & O_WRONLY)) disk.observeRead(path);
  return bits & O_CREAT && !disk.statOf(path) ? ensures(path, path) : undefined;
}

function noteOpened(path: string, result: unknown): void {
  opened.set(isObject(result) ? result.fd : result, path);
  const stat = isObject(result) ? result.stat : undefined;
  if (!isCallable(stat)) return;
  const value = (...args: unknown[]): unknown => Promise.resolve(apply(stat, result, args)).then(watchStats(path));
  Object.defineProperty(result, "stat", { value, writable: true, configurable: true });
}

function bitsOf(flags: string): number {
  const access = flags.includes("+") ? O_RDWR : flags.includes("r") ? 0 : O_WRONLY;
  const mode = flags.includes("w") ? O_CREAT | O_TRUNC : flags.includes("a") ? O_CREAT | O_APPEND : 0;
  return access | mode | (flags.includes("x") ? O_EXCL : 0);
}

function lists(path: string, args: readonly unknown[]): void {
  disk.observeListing(path, option(args[1], "recursive") ? "names" : "folder");
}

function makesFolder(path: string, args: readonly unknown[]): ReturnType<Rule> {
  if (!option(args[1], "recursive")) return creates(path, true);
  let first: string | undefined;
  for (let folder = path; !disk.statOf(folder) && folder !== first; folder = dirname(folder)) first = folder;
  if (first !== undefined) return ensures(first, path);
  return disk.observePresence(path);
}

function ensures(first: string, deepest: string): (result: unknown) => unknown {
  const places = [disk.placeOf(first), disk.placeOf(deepest)] as const;
  return (result) => {
    disk.observeEnsure(...places);
    return result;
  };
}

function makesTemporaryFolder(prefix: string, args: readonly unknown[]): ReturnType<Rule> {
  disk.observePresence(typeof args[0] === "string" && /[/\\]$/.test(args[0]) ? prefix : dirname(prefix));
  return (result) => {
    const path = disk.pathOf(option(result, "path") ?? result);
    if (path) disk.observeWrite(disk.placeOf(path));
    return result;
  };
}

function removes(path: string): (result: unknown) => unknown {
  disk.observeEntry(path);
  return owns(disk.placeOf(path));
}

function creates(argument: unknown, mustBeAbsent: boolean): (result: unknown) => unknown {
  const path = disk.pathOf(argument);
  if (path === undefined) return (result) => result;
  disk.observePresence(dirname(path));
  if (mustBeAbsent) disk.observeEntry(path);
  return owns(disk.placeOf(path));
}

function owns(place: string): (result: unknown) => unknown {
  return (result) => {
    disk.observeWrite(place);
    return result;
  };
}

function option(options: unknown, name: string): unknown {
  return isObject(options) ? options[name] : undefined;
}

/** `fs.glob` works through the functions patched here, but keeps the ones that it found when it was loaded. */
function refuseEarlyGlob(): void {
  const loaded: unknown = Reflect.get(process, "moduleLoadList");
  if (Array.isArray(loaded) && !loaded.includes("NativeModule internal/fs/glob")) return;
  const refuse = (): void => untracked("calls fs.glob, which this Node keeps out of the tracer's sight");
  before(fs, "glob", refuse);
  before(fs, "globSync", refuse);
  before(fs.promises, "glob", refuse);
}
