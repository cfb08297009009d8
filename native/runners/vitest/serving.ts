// Tells the tracer what Vite uses for each module that it serves, also where it does so in native code.

import { AsyncLocalStorage } from "node:async_hooks";
import { dirname, extname, isAbsolute, join } from "node:path";
import { getTsconfig } from "get-tsconfig";
import type { Tracer } from "../../trace/api.ts";
import type { Environment, Hook, Plugin } from "./api.ts";
import { fileOf } from "./code.ts";

const TYPESCRIPT: readonly string[] = [".ts", ".tsx", ".mts", ".cts"];
const PACKAGE = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/;
const SEARCHER = /\/node_modules\/(tinyglobby|fdir)\//;
const SEARCHING_PLUGINS: readonly string[] = ["vite:import-glob", "vite:dynamic-import-vars"];

export class Serving {
  /** While it is true, all that the host uses counts for every test: its start, and the global set-up. */
  general = true;
  readonly #tracer: Tracer;
  readonly #topic = new AsyncLocalStorage<string>();
  readonly #ownSearch = new AsyncLocalStorage<true>();
  readonly #watched = new WeakSet<Environment>();

  constructor(tracer: Tracer) {
    this.#tracer = tracer;
    // Outside a topic, Vitest only reads what it reports on, or what a worker will read for itself.
    tracer.sortWith(
      (path) => {
        const topic = this.#topic.getStore();
        return this.general ? undefined : topic === path ? null : (topic ?? null);
      },
      // A plugin may search with the same library as Vite, and keep the answer for other modules.
      (caller) => SEARCHER.test(caller) && !this.#ownSearch.getStore(),
    );
  }

  /** For Vitest's search for test files. */
  within<T>(topic: string, action: () => T): T {
    return this.#topic.run(topic, () => this.#ownSearch.run(true, action));
  }

  watch(environment: Environment): void {
    if (this.#watched.has(environment)) return;
    this.#watched.add(environment);
    for (const plugin of environment.plugins) if (SEARCHING_PLUGINS.includes(plugin.name)) this.#markSearches(plugin);
    const { pluginContainer: container } = environment;
    const [resolveId, load, transform] = [
      container.resolveId.bind(container),
      container.load.bind(container),
      container.transform.bind(container),
    ];
    container.resolveId = async (id, importer, options) => {
      // Without an importer, Vite puts the root's index.html in its place.
      const asker = importer === undefined || importer.endsWith("/index.html") ? undefined : fileOf(importer);
      const found = await this.#topic.run(asker ?? fileOf(id), () => resolveId(id, importer, options));
      this.#noteResolution(environment, fileOf(id), asker, found ? fileOf(found.id) : undefined);
      return found;
    };
    container.load = (id, options) => {
      const file = fileOf(id);
      if (isAbsolute(file) && !file.includes("\0")) this.#noteLoad(file);
      return this.#serve(file, () => load(id, options));
    };
    container.transform = (code, id, options) => this.#serve(fileOf(id), () => transform(code, id, options));
  }

  #markSearches(plugin: Plugin): void {
    const { transform } = plugin;
    const marked = (hook: Hook): Hook =>
      new Proxy(hook, { apply: (...call) => this.#ownSearch.run(true, () => Reflect.apply(...call)) });
    if (typeof transform === "function") plugin.transform = marked(transform);
    else if (transform) transform.handler = marked(transform.handler);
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

  #noteLoad(file: string): void {
    const tracer = this.#tracer;
    if (this.general) tracer.read(file);
    else tracer.load(file, file);
    // The transformer and the resolver read the tsconfig natively, or keep it for all modules.
    if (!file.includes("/node_modules/"))
      for (const path of this.#tsconfigFiles(dirname(file))) tracer.read(path, this.#topicOf(file));
  }

  #tsconfigFiles(folder: string): string[] {
    const cache = new Map<string, unknown>();
    const visit = (from: string, name: string): void => {
      const found = getTsconfig(from, name, cache);
      for (const { path } of found && cache.size < 500 ? (found.config.references ?? []) : []) {
        const target = join(dirname(found?.path ?? from), path);
        const file = extname(target) === ".json" ? target : join(target, "tsconfig.json");
        if (![...cache.keys()].some((key) => key.includes(file)))
          visit(dirname(file), file.slice(dirname(file).length + 1));
      }
    };
    try {
      this.#tracer.unobserved(() => visit(folder, "tsconfig.json"));
    } catch {
      // What was read before the fault is in the cache.
    }
    // get-tsconfig keys its cache by the name of the `fs` function and that function's arguments.
    return [...new Set([...cache.keys()].flatMap((key) => /^\w+:(\/.*\.json)(?::|$)/.exec(key)?.[1] ?? []))];
  }

  #noteResolution(
    { config }: Environment,
    specifier: string,
    importer: string | undefined,
    found: string | undefined,
  ): void {
    if (/^[a-z][\w+-]*:|\0|^\/@/i.test(specifier) || specifier === "") return;
    const result = found !== undefined && isAbsolute(found) && !found.includes("\0") ? found : undefined;
    const topic = this.#topicOf(importer ?? result);
    const from = [importer !== undefined && isAbsolute(importer) ? dirname(importer) : config.root];
    const extensions = [...new Set([...config.resolve.extensions, ...TYPESCRIPT])];
    const ask = (name: string): void => this.#tracer.resolved({ specifier: name, from, extensions, result, topic });

    ask(specifier);
    if (result === specifier) return;
    if (isAbsolute(specifier)) ask(join(config.root, specifier));
    // `./a.js` may mean `./a.ts`.
    if (/\.[cm]?jsx?$/.test(specifier) && extname(result ?? "") !== extname(specifier))
      ask(specifier.replace(/\.\w+$/, ""));
    if (result === undefined || /^[./]/.test(specifier)) return;
    const [installed] = PACKAGE.exec(result) ?? [];
    // Vite also follows `module` and `browser`, and an alias of the tsconfig can end at any of a file's spellings.
    if (installed) this.#tracer.read(join(installed, "package.json"), topic);
    else ask(result.replace(/(\/index)?\.\w+$/, ""));
  }
}
