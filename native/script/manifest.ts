// The part of `package.json` that decides what a script does.

export interface Manifest {
  readonly name?: string;
  readonly version?: string;
  readonly scripts: Record<string, string>;
  readonly config?: Record<string, unknown>;
  readonly engines?: Record<string, unknown>;
  /** The names of its dependencies of every sort, which order the packages of a workspace. */
  readonly dependsOn?: readonly string[];
}

/** A script may be called `constructor`. */
export function scriptText(manifest: Manifest, name: string): string | undefined {
  return Object.hasOwn(manifest.scripts, name) ? manifest.scripts[name] : undefined;
}
