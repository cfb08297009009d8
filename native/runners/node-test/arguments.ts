// Splits the words of a `node --test` command into what the runner reads and what each test process gets.

export interface NodeArguments {
  /** Each with its value as `--flag=value`, or as two words for a short flag. */
  readonly flags: readonly string[];
  readonly paths: readonly string[];
  /** The last value of each long flag, `""` for one that takes none. */
  readonly values: ReadonlyMap<string, string>;
}

/** Node's flags whose value may be the next word. V8's own always need `=`. */
const TAKES_VALUE = new RegExp(
  `^(-r|-C|--(${[
    "require|import|loader|experimental-loader|conditions|input-type|env-file|env-file-if-exists|title",
    "test-(concurrency|name-pattern|skip-pattern|reporter|reporter-destination|shard|timeout|isolation|global-setup)",
    "test-(random-seed|rerun-failures|coverage-(branches|exclude|functions|include|lines))",
    "experimental-(test-isolation|default-type|config-file|policy|specifier-resolution)",
    "unhandled-rejections|disable-warning|disable-proto|redirect-warnings|dns-result-order|max-http-header-size",
    "allow-fs-(read|write)|icu-data-dir|openssl-config|localstorage-file|tls-(cipher-list|keylog)|watch-path|tsconfig",
    "(cpu|heap)-prof-(dir|interval|name)|diagnostic-dir|report-(dir|directory|filename|signal)|inspect-port",
    "heapsnapshot-(signal|near-heap-limit)|trace-event-(categories|file-pattern)|secure-heap(-min)?|v8-pool-size",
    "network-family-autoselection-attempt-timeout|max-old-space-size-percentage|use-largepages",
  ].join("|")}))$`,
);

/** They steer the runner's own process: reporting, coverage, parallel work and which files it takes. */
const RUNNER_ONLY =
  /^--(test|experimental-test-coverage|test-(reporter|reporter-destination|concurrency|shard|coverage-\w+)|watch|watch-[\w-]+|(experimental-)?test-isolation|tsconfig|no-cache)$/;

/** The words come without the program. As in Node, the first that is no flag ends the flags, unless `mixed`. */
export function parseArguments(words: readonly string[], mixed = false): NodeArguments {
  const flags: string[] = [];
  const paths: string[] = [];
  const values = new Map<string, string>();
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--" || !word.startsWith("-")) {
      if (word !== "--") paths.push(word);
      if (word === "--" || !mixed) paths.push(...rest.splice(0));
      continue;
    }
    const [written = word, attached] = word.split(/=(.*)/s);
    const name = written.replaceAll("_", "-");
    const value = attached ?? (TAKES_VALUE.test(name) ? rest.shift() : undefined);
    values.set(name, value ?? "");
    if (RUNNER_ONLY.test(name)) continue;
    if (value === undefined) flags.push(word);
    else flags.push(...(name.startsWith("--") ? [`${written}=${value}`] : [name, value]));
  }
  return { flags, paths, values };
}

/** Dever runs each file in its own process, as the runner does by default, and these flags ask for something else. */
export function whyWhole({ values }: NodeArguments): string | undefined {
  const isolation = values.get("--test-isolation") ?? values.get("--experimental-test-isolation");
  const unsupported = [
    ...(isolation === "none" ? ["--test-isolation=none"] : []),
    ...[
      "--test-global-setup",
      "--test-rerun-failures",
      "--experimental-config-file",
      "--experimental-default-config-file",
    ].filter((flag) => values.has(flag)),
  ];
  return unsupported.length > 0 ? `Dever cannot follow ${unsupported.join(" and ")}` : undefined;
}
