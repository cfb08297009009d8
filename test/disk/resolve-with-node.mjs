// Answers a batch of resolutions with Node's own resolver: `{ file }` or `{ error }` for each.

import fs from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";

const answers = JSON.parse(fs.readFileSync(0, "utf8")).map(({ parent, specifier, mode }) => {
  try {
    if (mode === "require") return { file: createRequire(parent).resolve(specifier) };
    const path = fileURLToPath(import.meta.resolve(specifier, pathToFileURL(parent).href));
    // `import.meta.resolve` gives a URL where `import` fails for a missing file or a folder.
    const stats = fs.statSync(path);
    return stats.isFile() ? { file: path } : { error: "folder" };
  } catch (error) {
    return { error: error.syscall ? "missing" : (error.code ?? error.name) };
  }
});
process.stdout.write(JSON.stringify(answers));
