// Has a worker's Jest get its transforms from the host, and tells the tracer what code it runs.

import { readFileSync } from "node:fs";
import type { Tracer } from "../../trace/api.ts";
import { TYPES_TOPIC } from "../../trace/records.ts";
import type { ScriptTransformer, Transformed, TransformOptions } from "./api.ts";
import { callHost, type Job } from "./channel.ts";
import { CODE, describedText, loaderText, supportOf } from "./code.ts";
import { installed } from "./installed.ts";

/** Of the wrapper in which Jest 29 runs CommonJS. Jest 30 has V8 wrap it, which moves no offset. */
const TAIL = "\n}});";
/** A test shares `fs` with this module, and may mock it. */
const readFile = readFileSync;

export async function serveModules(tracer: Tracer, { test, project, config }: Job): Promise<void> {
  const { extract, parse } = installed("jest-docblock");
  const runtime: { constructModuleWrapperStart?(): string } = Object.create(
    installed("jest-runtime").default.prototype,
  );
  const wrapperLength = Object.assign(runtime, { _config: config }).constructModuleWrapperStart?.().length ?? 0;
  const prototype: ScriptTransformer = Object.getPrototypeOf(
    await installed("@jest/transform").createScriptTransformer({ ...config, transform: [] }),
  );

  // jest-runner reads the test file before any of the project's code has run.
  let hasStarted = false;
  tracer.load(test, test);
  tracer.sortWith((path) => (path === test && !hasStarted ? null : undefined));
  prototype.loadTransformers = async function (): Promise<void> {
    hasStarted = true;
    readThrough(tracer, this._cacheFS);
  };
  prototype.canTransformSync = (): boolean => true;
  const followed = new Set<string>();
  prototype.transformSource = (path, text, options): Transformed => {
    let willBeServed = false;
    try {
      const found = callHost("transform", { path, text, support: supportOf(options) });
      willBeServed = followed.has(path);
      return { ...found, originalCode: text };
    } finally {
      // Such as a custom environment, or a module with a type error. There is no code to compare after types change.
      if (!willBeServed && CODE.test(path)) tracer.use(TYPES_TOPIC);
    }
  };
  prototype.transformSourceAsync = async (...args): Promise<Transformed> => prototype.transformSource(...args);

  const reported = new WeakSet<Transformed>();
  const expect = (path: string, source: string | undefined): void => {
    if (!path.includes("/node_modules/") && !path.endsWith(".json") && source !== undefined) followed.add(path);
  };
  const serve = (
    path: string,
    options: TransformOptions,
    source: string | undefined,
    found: Transformed,
  ): Transformed => {
    if (!followed.has(path) || source === undefined || reported.has(found)) return found;
    reported.add(found);
    const isTest = path === test;
    const headLength = options.supportsStaticESM ? 0 : wrapperLength;
    tracer.serve(path, {
      loader: loaderText({ project, isTest, support: supportOf(options) }),
      text: describedText(found.code, headLength, isTest ? parse(extract(source)) : undefined),
      length: found.code.length + (headLength > 0 ? headLength + TAIL.length : 0),
      headLength,
    });
    return found;
  };
  // Both look at the file's time, for a cache that lives no longer than this process.
  const { transform, transformAsync } = prototype;
  prototype.transform = function (path, options, source): Transformed {
    expect(path, source);
    const found = tracer.unobserved(() => transform.call(this, path, options, source));
    return serve(path, options, source, found);
  };
  prototype.transformAsync = async function (path, options, source): Promise<Transformed> {
    expect(path, source);
    const found = await tracer.unobserved(() => transformAsync.call(this, path, options, source));
    return serve(path, options, source, found);
  };
}

/** Makes each source that the runtime fetches a load, which counts by its bytes unless it is then served. */
function readThrough(tracer: Tracer, sources: Map<string, string>): void {
  const get = sources.get.bind(sources);
  sources.get = (path): string | undefined => {
    if (sources.has(path)) return get(path);
    tracer.load(path, path);
    try {
      const text = tracer.unobserved(() => readFile(path, "utf8"));
      sources.set(path, text);
    } catch {
      // Jest reads it again, and fails in its own words.
    }
    return get(path);
  };
}
