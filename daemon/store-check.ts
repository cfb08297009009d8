// A throwaway process that reads a whole store, and exits 0 only if it is sound.

import { checkStore } from "../compiler-db/engine/index.ts";

const [file] = process.argv.slice(2);
process.exit(file !== undefined && checkStore(file) ? 0 : 1);
