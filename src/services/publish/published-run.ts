import type { Recorder } from "../../core/state.ts";
import type { Snapshots } from "../../system/git/snapshots.ts";
import type { Sandbox } from "../../system/process/program.ts";

/** All that publishing uses of a run. */
export interface PublishedRun extends Recorder {
  /** Where its logs are kept. */
  folder: string;
  snapshots: Pick<Snapshots, "git" | "rules">;
  sandbox?: Sandbox | undefined;
}
