// The typed client, `import … from "dever-client"`. It never prints, and never ends the process.

export type { DoctorFindings, DoctorReport, DoctorStage, DoctorSuite } from "../../daemon/protocol/doctor.ts";
export type { DaemonStatus } from "../../daemon/protocol/messages.ts";
export type {
  AffectedReport,
  AuditReport,
  CacheReport,
  CaseResult,
  FileResult,
  Place,
  Problem,
  Progress as DeverEvent,
  QueryReport,
  Reason,
  RoundEvent,
  SelftestReport,
  StepResult,
  TestReport,
  WhyReport,
} from "../../daemon/protocol/reports.ts";
export { DeverError } from "./error.ts";
export type * from "./options.ts";
export { openProject, type Project } from "./project.ts";
export type { Watch } from "./watch.ts";
