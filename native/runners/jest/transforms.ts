// Runs the project's transformers in the host. They remember what they read, so all of that counts for every test.

import type { Tracer } from "../../trace/api.ts";
import { TYPES_TOPIC } from "../../trace/records.ts";
import type { ProjectConfig, ScriptTransformer, Transformed } from "./api.ts";
import type { Source } from "./channel.ts";
import { CODE } from "./code.ts";
import { installed } from "./installed.ts";

const BABEL_CONFIG = /\/(package\.json|babel\.config\.\w+|\.babelrc(\.\w+)?|\.babelignore)$/;
const DECLARATIONS = /\.d\.[cm]?ts$/;
const CHECKER = /\/node_modules\/(typescript|ts-jest)\/(?!.*node_modules\/)/;

export class Transforms {
  readonly #tracer: Tracer;
  readonly #transformers = new Map<ProjectConfig, Promise<ScriptTransformer>>();
  /** It stands in for Jest's cache on disk, and ends with the host, which ends when what it has read changes. */
  readonly #known = new Map<string, { readonly text: string; readonly result: Transformed }>();
  #turn: Promise<unknown> = Promise.resolve();
  #current: string | undefined;
  #checksTypes = false;
  #followsTypes = false;

  constructor(tracer: Tracer) {
    this.#tracer = tracer;
  }

  /** From now on, a change to what TypeScript has used of the project makes a test's modules be compiled again and compared. */
  followTypes(): void {
    this.#followsTypes = true;
    this.#tracer.claim(CHECKER, (path) => {
      if (this.#current === undefined) return undefined;
      this.#noteChecked(path);
      return this.#topicOf(path);
    });
  }

  transformerOf(config: ProjectConfig): Promise<ScriptTransformer> {
    const found = this.#transformers.get(config) ?? installed("@jest/transform").createScriptTransformer(config);
    this.#transformers.set(config, found);
    return found;
  }

  /** One file at a time, so that each use of the disk is known to be for that file. */
  transform(config: ProjectConfig, source: Source, isTest: boolean): Promise<Transformed> {
    const result = this.#turn.then(() => this.#transform(config, source, isTest));
    this.#turn = result.catch(() => {});
    return result;
  }

  async #transform(config: ProjectConfig, { path, text, support }: Source, isTest: boolean): Promise<Transformed> {
    const transformer = await this.transformerOf(config);
    const key = JSON.stringify([config.id, path, support]);
    const options = { ...support, instrument: false };
    this.#current = path;
    try {
      const known = this.#known.get(key);
      if (known?.text === text) return known.result;
      const { code, sourceMapPath } = support.supportsStaticESM
        ? await transformer.transformSourceAsync(path, text, options)
        : transformer.transformSource(path, text, options);
      this.#known.set(key, { text, result: { code, sourceMapPath } });
      return { code, sourceMapPath };
    } finally {
      this.#current = undefined;
      // A checker keeps the text that it was handed, and other files' types rest on it.
      if (this.#checksTypes && !isTest) this.#tracer.read(path, this.#topicOf(path));
    }
  }

  forget(): void {
    this.#known.clear();
  }

  sort(path: string): null | undefined {
    this.#noteChecked(path);
    // Jest takes the real path of a file whose resolution the worker has observed.
    if (path === this.#current && !BABEL_CONFIG.test(path)) return null;
    if (!BABEL_CONFIG.test(path)) return undefined;
    // Babel looks at their times only to know when to read them again.
    this.#tracer.read(path);
    return null;
  }

  #noteChecked(path: string): void {
    if (this.#current === undefined || path === this.#current) return;
    this.#checksTypes ||= DECLARATIONS.test(path);
    // A checker only probes for a test file that it has been handed before.
    if (this.#checksTypes && CODE.test(path)) this.#tracer.read(path, this.#topicOf(path));
  }

  #topicOf(path: string): string | undefined {
    return this.#followsTypes && !path.includes("/node_modules/") ? TYPES_TOPIC : undefined;
  }
}
