// Tells the tracer what Vite uses for each module that it serves, also where it does so in native code.

import { AsyncLocalStorage } from "node:async_hooks";
import { dirname, extname, isAbsolute, join } from "node:path";
import { createPathsMatcher, getTsconfig, type TsConfigResult } from "get-tsconfig";
import type { Tracer } from "../../trace/api.ts";
import type { Environment, Plugin } from "./api.ts";
import { ENVIRONMENT_TOPIC, fileOf } from "./code.ts";
import { ENV_FILE, observeEnvFile } from "./env-files.ts";
import { watchCollector, wrapHook } from "./plugins.ts";

const TYPESCRIPT: readonly string[] = [".ts", ".tsx", ".mts", ".cts"];
const PACKAGE = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/;
const SEARCHER = /\/node_modules\/(tinyglobby|fdir)\//;
const SEARCHING_PLUGINS: readonly string[] = ["vite:import-glob", "vite:dynamic-import-vars"];

interface Tsconfigs {
  readonly files: readonly string[];
  readonly matchers: readonly ((specifier: string) => string[])[];
}

export class Serving {
  /** While it is true, all that the host uses counts for every test: its start, and the global set-up. */
  general = true;
  readonly #tracer: Tracer;
  readonly #topic = new AsyncLocalStorage<string>();
  readonly #starting = new AsyncLocalStorage<true>();
  readonly #ownSearch = new AsyncLocalStorage<true>();
  readonly #watched = new WeakSet<Environment | Plugin>();
  /** By folder. The host ends when one of their files changes. */
  readonly #tsconfigs = new Map<string, Tsconfigs>();

  constructor(tracer: Tracer) {
    this.#tracer = tracer;
    // Outside a topic, Vitest only reads what it reports on, or what a worker will read for itself.
    tracer.sortWith(
      (path) => {
        if (ENV_FILE.test(path)) {
          observeEnvFile(tracer, path);
          return undefined;
        }
        const topic = this.#topic.getStore();
        if (this.general || (topic === undefined && this.#starting.getStore())) return undefined;
        return topic === path ? null : (topic ?? null);
      },
      // A plugin may search with the same library as Vite, and keep the answer for other modules.
      (caller) => SEARCHER.test(caller) && !this.#ownSearch.getStore(),
    );
  }

  /** What the start leaves running counts for every test too. Vite does not wait for its search for PostCSS's configuration. */
  start<T>(action: () => T): T {
    return this.#starting.run(true, action);
  }

  /** For Vitest's search for test files. */
  within<T>(topic: string, action: () => T): T {
    return this.#topic.run(topic, () => this.#ownSearch.run(true, action));
  }

  watch(environment: Environment): void {
    if (this.#watched.has(environment)) return;
    this.#watched.add(environment);
    for (const plugin of environment.plugins) this.#watchPlugin(plugin);
    // A worker runs a custom test environment from this one, by a way that does not tell the shim of each module.
    const shared = environment.name === "__vitest__" ? ENVIRONMENT_TOPIC : undefined;
    const { pluginContainer: container } = environment;
    const [resolveId, load, transform] = [
      container.resolveId.bind(container),
      container.load.bind(container),
      container.transform.bind(container),
    ];
    container.resolveId = async (id, importer, options) => {
      // Without an importer, Vite puts the root's index.html in its place.
      const asker = importer === undefined || importer.endsWith("/index.html") ? undefined : fileOf(importer);
      const found = await this.#topic.run(shared ?? asker ?? fileOf(id), () => resolveId(id, importer, options));
      this.#noteResolution(environment, fileOf(id), asker, found ? fileOf(found.id) : undefined, shared);
      return found;
    };
    container.load = (id, options) => {
      const file = fileOf(id);
      if (isAbsolute(file) && !file.includes("\0")) this.#noteLoad(file, shared);
      return this.#serve(shared ?? file, () => load(id, options));
    };
    container.transform = (code, id, options) => this.#serve(shared ?? fileOf(id), () => transform(code, id, options));
    // A plugin names here what it has read natively, or kept from an earlier module.
    const { watchFiles } = container;
    watchFiles.add = (path): Set<string> => {
      const topic = this.#topicOf(this.#topic.getStore());
      if (isAbsolute(path) && path !== topic) this.#tracer.read(path, topic);
      return Set.prototype.add.call(watchFiles, path);
    };
  }

  #watchPlugin(plugin: Plugin): void {
    if (this.#watched.has(plugin)) return;
    this.#watched.add(plugin);
    if (SEARCHING_PLUGINS.includes(plugin.name))
      wrapHook(plugin, "transform", (...call) => this.#ownSearch.run(true, () => Reflect.apply(...call)));
    watchCollector(plugin, (virtual, file) => this.#tracer.read(file, this.#topicOf(virtual)));
  }

  #topicOf(name: string | undefined): string | undefined {
    return this.general ? undefined : name;
  }

  async #serve(topic: string, action: () => Promise<unknown>): Promise<unknown> {
    try {
      return await this.#topic.run(topic, action);
    } catch (error) {
      this.#tracer.failed(topic);
      throw error;
    }
  }

  #noteLoad(file: string, shared: string | undefined): void {
    const tracer = this.#tracer;
    const topic = this.#topicOf(shared ?? file);
    if (topic !== file) tracer.read(file, topic);
    else tracer.load(file, file);
    // The transformer and the resolver read the tsconfig natively, or keep it for all modules.
    if (!file.includes("/node_modules/"))
      for (const path of this.#tsconfigsOf(dirname(file)).files) tracer.read(path, topic);
  }

  #tsconfigsOf(folder: string): Tsconfigs {
    const known = this.#tsconfigs.get(folder) ?? this.#findTsconfigs(folder);
    this.#tsconfigs.set(folder, known);
    return known;
  }

  #findTsconfigs(folder: string): Tsconfigs {
    const configs: TsConfigResult[] = [];
    const cache = new Map<string, unknown>();
    const visit = (from: string, name: string): void => {
      const found = getTsconfig(from, name, cache);
      if (found) configs.push(found);
      for (const { path } of found && cache.size < 500 ? (found.config.references ?? []) : []) {
        const target = join(dirname(found?.path ?? from), path);
        const file = extname(target) === ".json" ? target : join(target, "tsconfig.json");
        if (![...cache.keys()].some((key) => key.includes(file)))
          visit(dirname(file), file.slice(dirname(file).length + 1));
      }
    };
    const matchers: Tsconfigs["matchers"][number][] = [];
    try {
      this.#tracer.unobserved(() => visit(folder, "tsconfig.json"));
      for (const config of configs) matchers.push(createPathsMatcher(config) ?? ((): string[] => []));
    } catch {
      // What was read before the fault is in the cache.
    }
    // get-tsconfig keys its cache by the name of the `fs` function and that function's arguments.
    const files = [...cache.keys()].flatMap((key) => /^\w+:(\/.*\.json)(?::|$)/.exec(key)?.[1] ?? []);
    return { files: [...new Set(files)], matchers };
  }

  #noteResolution(
    { config }: Environment,
    specifier: string,
    importer: string | undefined,
    found: string | undefined,
    shared: string | undefined,
  ): void {
    if (/^[a-z][\w+-]*:|\0|^\/@/i.test(specifier) || specifier === "") return;
    const result = found !== undefined && isAbsolute(found) && !found.includes("\0") ? found : undefined;
    const topic = this.#topicOf(shared ?? importer ?? result);
    const from = [importer !== undefined && isAbsolute(importer) ? dirname(importer) : config.root];
    const extensions = [...new Set([...config.resolve.extensions, ...TYPESCRIPT])];
    const fields = config.resolve.mainFields.filter((name) => name !== "main");
    const common = { from, extensions, result, topic, ...(fields.length > 0 && { fields }) };
    const ask = (name: string): void => this.#tracer.resolved({ specifier: name, ...common });

    ask(specifier);
    if (result === specifier) return;
    if (isAbsolute(specifier)) ask(join(config.root, specifier));
    // `./a.js` may mean `./a.ts`.
    if (/\.[cm]?jsx?$/.test(specifier) && extname(result ?? "") !== extname(specifier))
      ask(specifier.replace(/\.\w+$/, ""));
    if (/^[./]/.test(specifier)) return;
    // The tsconfig's `paths` may give several places, and the first that has the file wins.
    if (config.resolve.tsconfigPaths && !importer?.includes("/node_modules/"))
      for (const match of from.flatMap((folder) => this.#tsconfigsOf(folder).matchers))
        for (const path of match(specifier))
          for (const name of new Set([path, path.replace(/\.[cm]?jsx?$/, "")])) ask(name);
    if (result === undefined) return;
    const [installed] = PACKAGE.exec(result) ?? [];
    // Vite also follows `module` and `browser`, and an alias of the tsconfig can end at any of a file's spellings.
    if (installed) this.#tracer.read(join(installed, "package.json"), topic);
    else ask(result.replace(/(\/index)?\.\w+$/, ""));
  }
}
