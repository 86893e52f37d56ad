import type { Recorder } from "../core/state.ts";
import type { Git } from "../workspace/git.ts";

/** All that publishing uses of a run. */
export interface PublishedRun extends Recorder {
  /** Where its logs are kept. */
  folder: string;
  snapshots: { git: Git };
}
