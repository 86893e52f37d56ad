import type { Recorder } from "../../core/state.ts";
import type { Snapshots } from "../../system/git/snapshots.ts";
import type { Sandbox } from "../../system/process/program.ts";

/** The parts of a run that publishing uses. */
export interface PublishedRun extends Recorder {
  /** The folder for the run's logs. */
  folder: string;
  snapshots: Pick<Snapshots, "git" | "rules">;
  sandbox?: Sandbox | undefined;
}
