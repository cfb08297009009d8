// Has Jest crawl the project and find its test files, and says which of its uses of the disk bear on the result.

import { AsyncLocalStorage } from "node:async_hooks";
import { hash } from "node:crypto";
import { statSync } from "node:fs";
import type { Tracer } from "../../trace/api.ts";
import type { GlobalConfig, HasteFiles, ModuleMapJson, ProjectConfig } from "./api.ts";
import { installed, version } from "./installed.ts";

export interface Found {
  /** The index of the configuration. */
  readonly project: number;
  readonly tests: ReadonlySet<string>;
  readonly moduleMap: ModuleMapJson;
  /** The snapshot files whose test file is gone. Only a search with a topic looks for them. */
  readonly obsoleteSnapshots: readonly string[];
}

export class Search {
  readonly #tracer: Tracer;
  readonly #topic = new AsyncLocalStorage<string | null>();

  constructor(tracer: Tracer, cacheDirectory: string) {
    this.#tracer = tracer;
    const HasteMap = installed("jest-haste-map").default;
    const create = HasteMap.create.bind(HasteMap);
    // `find` would list folders out of the tracer's sight, and only `--changedSince` and its kin need each file's imports.
    const own = {
      forceNodeFilesystemAPI: true,
      computeDependencies: false,
      dependencyExtractor: null,
      resetCache: true,
    };
    HasteMap.create = (options): Promise<unknown> => create({ ...options, ...own, cacheDirectory });
  }

  /** With no topic, the search observes nothing. */
  find(global: GlobalConfig, configs: ReadonlyMap<number, ProjectConfig>, topic: string | null): Promise<Found[]> {
    const { SearchSource } = installed("@jest/core");
    const Runtime = installed("jest-runtime").default;
    const findIn = async ([project, config]: [number, ProjectConfig]): Promise<Found> => {
      const context = await this.#topic.run(topic, () =>
        Runtime.createContext(config, { maxWorkers: 1, watchman: false }),
      );
      const source = new SearchSource(context);
      const { tests } = await source.getTestPaths(global, version().startsWith("29.") ? undefined : config);
      return {
        project,
        tests: new Set(tests.map(({ path }) => path)),
        moduleMap: context.moduleMap.toJSON(),
        obsoleteSnapshots: topic === null ? [] : await obsoleteIn(context.hasteFS, config),
      };
    };
    return Promise.all([...configs].map(findIn));
  }

  /** The crawl also takes each file's size and time, which only its cache needs. */
  sort(path: string): string | null | undefined {
    const topic = this.#topic.getStore();
    if (typeof topic !== "string") return topic;
    if (path.endsWith("/package.json")) this.#tracer.read(path, topic);
    return this.#tracer.unobserved(() => isFolder(path)) ? topic : null;
  }
}

/** A module in any `__mocks__` folder, or a package anywhere in the roots, can answer any test's `require`. */
export function digestOfModules(found: readonly Found[]): string {
  const maps = found.map(({ moduleMap: { mocks, map, duplicates } }) =>
    [mocks, map, duplicates].map((entries) => entries.map((entry) => JSON.stringify(entry)).toSorted()),
  );
  return hash("sha256", JSON.stringify(maps));
}

async function obsoleteIn(files: HasteFiles, config: ProjectConfig): Promise<readonly string[]> {
  if (files.matchFiles(/\.snap$/).length === 0) return [];
  const { buildSnapshotResolver, cleanup } = installed("jest-snapshot");
  return cleanup(files, "none", await buildSnapshotResolver(config), config.testPathIgnorePatterns).filesRemovedList;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
