// Where the runners under test are installed. DEVER_TEST_RUNNERS lists other folders, for other major versions.

import fs from "node:fs";
import path from "node:path";
import { openProject } from "../commands/project.ts";
import { checkout } from "../daemon/fixture.ts";

const folders = process.env.DEVER_TEST_RUNNERS?.split(path.delimiter) ?? [checkout];

export function installationsOf(runner: string) {
  return folders.flatMap((folder) => {
    const file = path.join(folder, "node_modules", runner, "package.json");
    if (!fs.existsSync(file)) return [];
    const open = (t, files) => {
      const project = openProject(t, files);
      fs.symlinkSync(path.join(folder, "node_modules"), path.join(project.folder, "node_modules"));
      return project;
    };
    const has = (name) => fs.existsSync(path.join(folder, "node_modules", name));
    return [{ title: `${runner} ${JSON.parse(fs.readFileSync(file, "utf8")).version}`, open, has }];
  });
}
