// Tells the tracer what Jest 30's native resolver is asked. Jest 29's goes through `fs`, and needs nothing.

import { dirname, isAbsolute, join } from "node:path";
import type { Tracer } from "../../trace/api.ts";
import { requireFrom } from "./installed.ts";

interface Options {
  readonly extensions?: readonly string[];
  readonly modules?: string | readonly string[];
  readonly roots?: readonly string[];
}

interface Found {
  readonly path?: string;
}

interface Factory {
  sync: (this: Factory, folder: string, specifier: string) => Found;
  async: (this: Factory, folder: string, specifier: string) => Promise<Found>;
  cloneWithOptions: (this: Factory, options: Options) => Factory;
}

interface Unrs {
  ResolverFactory: { new (options: Options): Factory; readonly prototype: Factory };
}

/** Under any other, the resolver can consult what Node's would not. The last three mean nothing to it. */
const FOLLOWED = /^(conditionNames|extensions|modules|roots|defaultResolver|defaultAsyncResolver|packageFilter)$/;

export function watchResolver(tracer: Tracer): void {
  const unrs: Unrs = requireFrom("jest-resolve")("unrs-resolver");
  const settings = new WeakMap<Factory, Options>();
  const made = (factory: Factory, options: Options): Factory => {
    const [unknown] =
      Object.entries(options).find(([name, value]) => value !== undefined && !FOLLOWED.test(name)) ?? [];
    if (unknown !== undefined) tracer.untracked(`gives Jest's resolver the option ${unknown}`);
    settings.set(factory, options);
    return factory;
  };
  const noted = (factory: Factory, folder: string, specifier: string, found: Found): Found => {
    const options = settings.get(factory);
    if (options) note(tracer, options, folder, specifier, found.path);
    else tracer.untracked("uses a native resolver whose options are not known");
    return found;
  };

  const { prototype } = unrs.ResolverFactory;
  const { sync, async, cloneWithOptions } = prototype;
  prototype.sync = function (folder, specifier): Found {
    return noted(this, folder, specifier, sync.call(this, folder, specifier));
  };
  prototype.async = async function (folder, specifier): Promise<Found> {
    return noted(this, folder, specifier, await async.call(this, folder, specifier));
  };
  prototype.cloneWithOptions = function (options): Factory {
    return made(cloneWithOptions.call(this, options), options);
  };
  unrs.ResolverFactory = new Proxy(unrs.ResolverFactory, {
    construct: (Original, [options = {}]: Options[]) => made(new Original(options), options),
  });
}

function note(tracer: Tracer, options: Options, folder: string, specifier: string, result: string | undefined): void {
  const { extensions, modules = [], roots = [] } = options;
  const ask = (name: string, searchPaths?: readonly string[]): void =>
    tracer.resolved({ specifier: name, from: [folder], extensions, searchPaths, result: result?.replace(/\?.*/s, "") });
  const others = [modules].flat().filter((name) => name !== "node_modules");
  const searchPaths = others.flatMap((name) => (isAbsolute(name) ? name : above(folder).map((up) => join(up, name))));
  // It tries a specifier with and without its query and fragment.
  for (const name of new Set([specifier, specifier.replace(/(?!^)[?#].*/s, "")])) {
    const isBare = !/^(\.\.?(\/|$)|\/)/.test(name);
    ask(name, isBare && searchPaths.length > 0 ? searchPaths : undefined);
    if (isAbsolute(name)) for (const root of roots) ask(join(root, name));
  }
}

function above(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...above(dirname(folder))];
}
