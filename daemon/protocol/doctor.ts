// What `doctor` answers.

interface NodeVersion {
  readonly path: string;
  readonly version: string;
}

export interface DoctorStage {
  readonly kind: "step" | "runner" | "packages" | "skipped";
  readonly label: string;
  /** For a runner that could be opened: `whole` if its command runs as it is, and else `files` and `jobs`. */
  readonly runner?: string;
  readonly node?: NodeVersion;
  readonly files?: number;
  readonly jobs?: number;
  readonly whole?: string;
  /** The folders that it fans out to, in order. Each is a suite of the report. */
  readonly packages?: readonly string[];
  /** Why it is skipped. */
  readonly why?: string;
}

export interface DoctorSuite {
  readonly folder: string;
  readonly script: string;
  /** The script's text. */
  readonly command?: string;
  readonly reason: string;
  /** Why the script runs as it is. */
  readonly whole?: string;
  readonly stages: readonly DoctorStage[];
}

export interface UntrackedCause {
  readonly cause: string;
  readonly tests: readonly string[];
  /** What those tests took when they last ran. A test with several causes counts for each. */
  readonly costMs: number;
  /** The keys of `dever.config.json` that would settle it, and what must be true for them to be safe. */
  readonly configuration?: object;
  readonly condition?: string;
}

export interface DoctorFindings {
  readonly tests: number;
  /** Only these tests can add to the lists. */
  readonly withVerdict: number;
  /** The costliest first. */
  readonly untracked: readonly UntrackedCause[];
  readonly flaky: readonly string[];
  /** The modules that the most tests cannot judge function by function. */
  readonly fallbacks: readonly {
    readonly path: string;
    readonly precision: string;
    readonly cause: string;
    readonly tests: number;
  }[];
}

export interface DoctorReport extends DoctorFindings {
  /** False where `test` could not do its job. `error` is then the first of `problems`. */
  readonly ok: boolean;
  readonly error?: { readonly id: string; readonly message: string };
  readonly root: { readonly path: string; readonly reason: string };
  /** The caller's. */
  readonly node: NodeVersion;
  readonly suites: readonly DoctorSuite[];
  readonly problems: readonly { readonly id: string; readonly message: string }[];
  readonly notices: readonly string[];
}
