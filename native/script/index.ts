// The project's own script: its stages, the variables that npm gives it, and the runner's expanded words.

export { scriptEnvironment } from "./environment.ts";
export type { ScriptContext } from "./environment.ts";
export { expandRunner } from "./expand.ts";
export type { ExpandedRunner, ExpandOptions } from "./expand.ts";
export type { Manifest } from "./manifest.ts";
export { planScript } from "./plan.ts";
export type { IsRunner, RunnerStage, SkippedStage, Stage, StepStage } from "./stage.ts";
