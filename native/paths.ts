// Converts between absolute paths and the root-relative ones that the CompilerDB holds.

export { toAbsolute, toRootPath } from "../compiler-db/queries/paths.ts";
