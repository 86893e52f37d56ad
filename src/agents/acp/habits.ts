import type { Fault } from "../failures.ts";

/** Says what a CLI does beside the protocol, or differently from it. An unknown agent has none of these. */
export interface Habits {
  /** Receives each line of stdout that is not a message of the protocol. */
  onLine?(line: string): void;
  /** In a sandbox, the agent keeps its state in `stateFolder`. */
  onSession?(id: string, stateFolder: string | undefined): void;
  /** Returns the failure of a turn that the agent has ended as if nothing were wrong. */
  hiddenFault?(): Fault | null;
  /** Each request is counted from the session's files or from a message's `_meta`, and not from the protocol's totals. */
  requestsIn?: "files" | "chunks";
  /** The command line or the settings have already made these choices. */
  hasChosen?: ("model" | "effort")[];
  /** The agent asks for permission in this mode, whichever one the user's settings start it in. */
  askingMode?: string;
  /** Corrects the kind that the CLI gives a tool. A kind that the protocol lacks needs an `--allow tool:KIND`. */
  kindOf?(kind: string, title: string): string;
  /** The CLI sends its own notices as if the model had said them, and they match this pattern. */
  notices?: RegExp;
  /** The CLI ends its turn when a tool is refused, and waits to be told what to do. */
  stopsAtRefusal?: boolean;
}
