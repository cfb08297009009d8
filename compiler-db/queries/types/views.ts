// Digests of all that a file can see in its program. A file is checked again when its view changes.

import { posix } from "node:path";
import { type Context, defineQuery, type Digest, digestOf } from "../../engine/index.ts";
import { componentsOf } from "../components.ts";
import { content, type RootPath } from "../disk.ts";
import {
  type FileKey,
  type Import,
  type Program,
  type ProgramFile,
  type ProjectId,
  signature,
  surface,
  typeProgram,
} from "./program.ts";

/**
 * What counts of another file. Each is coarser than the one before: any change of `declarations` is a change of `surface`,
 * and any of that is one of `text`.
 */
export type Measure = "declarations" | "surface" | "text";

interface Views {
  readonly files: ReadonlyMap<RootPath, Digest>;
  /** What every file sees. */
  readonly shared: Digest;
  /** Of every file that was measured, whoever can see it. */
  readonly all: Digest;
}

interface ViewsKey {
  readonly project: ProjectId;
  readonly by: Measure;
}

/** What a file shows to those that import it. */
interface Face {
  readonly digest: Digest;
  readonly imports: readonly Import[];
}

export const views = defineQuery<ViewsKey, Views>({ name: "typeViews", compute: findViews });

/** It keeps a change to one file's view from the other files. */
export const view = defineQuery<FileKey & ViewsKey, Digest | undefined>({
  name: "typeView",
  compute: async (context, { project, path, by }) => (await context.get(views, { project, by })).files.get(path),
});

export const sharedView = defineQuery<ViewsKey, Digest>({
  name: "sharedTypeView",
  compute: async (context, key) => (await context.get(views, key)).shared,
});

/** To name a type in a declaration, the compiler may look through every file and every manifest of the program. */
export const wideView = defineQuery<ProjectId, Digest>({
  name: "wideTypeView",
  async compute(context, project) {
    const { files } = await context.get(typeProgram, project);
    const folders = new Set(["."]);
    for (const { path } of files)
      for (let at = posix.dirname(path); !folders.has(at); at = posix.dirname(at)) folders.add(at);
    const manifests = [...folders].map((folder) => context.get(content, posix.join(folder, "package.json")));
    return digestOf([
      files,
      await Promise.all(manifests),
      (await context.get(views, { project, by: "declarations" })).all,
    ]);
  },
});

async function findViews(context: Context, { project, by }: ViewsKey): Promise<Views> {
  const program = await context.get(typeProgram, project);
  const shown = new Set(program.files.flatMap(({ imports }) => targetsOf(imports)));
  const isShown = (file: ProgramFile): boolean =>
    by === "text" || program.emit.declarations || file.isGlobal || shown.has(file.path);
  const below = by === "declarations" ? await context.get(sharedView, { project, by: "surface" }) : undefined;
  /** For each file, the digest of its face and of all that can be reached through that. */
  const reach = new Map<RootPath, Digest>();
  const reachOf = (imports: readonly Import[]): unknown =>
    imports.map(({ specifier, resolution, targets }) => [
      specifier,
      resolution,
      targets.map((path) => reach.get(path)),
    ]);
  const digestOfFaces = (members: readonly ProgramFile[], faces: readonly Face[]): Digest =>
    digestOf(members.map(({ path, facts }, at) => [path, facts, faces[at]?.digest, reachOf(faces[at]?.imports ?? [])]));

  const measure = async (members: readonly ProgramFile[]): Promise<void> => {
    let faces = await Promise.all(members.map((file) => plainFace(context, file, by)));
    if (below !== undefined) {
      const basis = digestOf([below, digestOfFaces(members, faces)]);
      faces = await Promise.all(
        members.map(async (file, at) => (await declaredFace(context, project, file, basis)) ?? (faces[at] as Face)),
      );
    }
    const digest = digestOfFaces(members, faces);
    for (const { path } of members) reach.set(path, digest);
  };
  // A signature's key is made from the signatures below it, so the components go level by level.
  for (const level of levelsOf(program)) await Promise.all(level.filter((each) => each.some(isShown)).map(measure));

  const globals = program.files.filter(({ isGlobal }) => isGlobal).map(({ path }) => reach.get(path));
  const shared = digestOf([program.options, globals]);
  const asked = by === "surface" ? [] : program.files.filter(({ isChecked, isEmitted }) => isChecked || isEmitted);
  const viewOf = ({ facts, imports, isModule, digest }: ProgramFile): Digest =>
    digestOf([shared, facts, isModule, digest, reachOf(imports)]);
  return {
    files: new Map(asked.map((file) => [file.path, viewOf(file)])),
    shared,
    all: digestOf([shared, program.files.map(({ path }) => reach.get(path))]),
  };
}

/** In a script, any function can be called from any file, and the order of its statements counts. */
function hasFace({ kind, isModule, digest }: ProgramFile): boolean {
  return kind === "typed" && isModule && digest === undefined;
}

async function plainFace(context: Context, file: ProgramFile, by: Measure): Promise<Face> {
  const { path, imports } = file;
  if (by !== "text" && hasFace(file)) return { digest: await context.get(surface, path), imports };
  return { digest: file.digest ?? digestOf(await context.get(content, path)), imports };
}

async function declaredFace(
  context: Context,
  project: ProjectId,
  file: ProgramFile,
  basis: Digest,
): Promise<Face | undefined> {
  const found = hasFace(file) ? await context.get(signature, { project, path: file.path, basis }) : null;
  if (!found) return undefined;
  const { digest, specifiers } = found;
  return { digest, imports: file.imports.filter(({ specifier }) => specifiers?.includes(specifier) ?? true) };
}

/** The files that import each other form a component. Those of one level import only from earlier levels. */
function levelsOf({ files }: Program): ProgramFile[][][] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const edgesOf = ({ imports }: ProgramFile): ProgramFile[] =>
    targetsOf(imports).flatMap((path) => byPath.get(path) ?? []);
  const depths = new Map<ProgramFile, number>();
  const levels: ProgramFile[][][] = [];
  for (const members of componentsOf(files, edgesOf)) {
    const depth = members.flatMap(edgesOf).reduce((most, file) => Math.max(most, (depths.get(file) ?? -1) + 1), 0);
    for (const file of members) depths.set(file, depth);
    (levels[depth] ??= []).push(members.toSorted((a, b) => (a.path < b.path ? -1 : 1)));
  }
  return levels;
}

function targetsOf(imports: readonly Import[]): RootPath[] {
  return imports.flatMap(({ targets }) => targets);
}
