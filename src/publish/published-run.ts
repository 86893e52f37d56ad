import type { Recorder } from "../core/state.ts";
import type { Sandbox } from "../process/program.ts";
import type { Snapshots } from "../workspace/snapshots.ts";

/** All that publishing uses of a run. */
export interface PublishedRun extends Recorder {
  /** Where its logs are kept. */
  folder: string;
  snapshots: Pick<Snapshots, "git" | "rules">;
  sandbox?: Sandbox | undefined;
}
