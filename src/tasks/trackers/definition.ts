import { list, type Setting, text } from "../../core/setting-kinds.ts";
import type { Git } from "../../system/git/git.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import type { IssueCreator, Tracker } from "./tracker.ts";

/** An option is a setting that chooses issues. Trackers that have the same flag share one row. */
export interface TrackerOption extends Setting {
  /** Journals store the option under this field of `TrackerChoice`. The default is its flag. */
  storedAs?: string;
  /** The banner describes a switch that is on with these words. The default is its flag. */
  summary?: string;
  /** Set this if the option means nothing for a new issue, so that `ralph plan` does not take it. */
  notForPlan?: true;
}

export type TrackerOptions = Record<string, TrackerOption>;

/** The filters are the values of a tracker's options, by the names under which they are stored. */
export type Filters<Options extends TrackerOptions> = {
  [Flag in keyof Options as Options[Flag] extends { storedAs: infer Field extends string } ? Field : Flag]:
    | ReturnType<Options[Flag]["store"]>
    | Options[Flag]["unset"];
};

/** These endings mark a variable as a credential, so that its value is redacted and agents do not inherit it. */
export type TokenVariable = `${string}_${"TOKEN" | "KEY"}`;

/**
 * A definition is all that the rest of Ralph knows about a tracker. `ralph --help` loads every definition, so a
 * definition loads the code for its API with `import()`.
 */
export interface TrackerDefinition<Options extends TrackerOptions = TrackerOptions> {
  /** Messages and the prompt call the tracker by this name. */
  title: string;
  options: Options;
  /** Returns the variables in which to look for each token. One that starts with `RALPH_` is always withheld. */
  tokenVariables(env: NodeJS.ProcessEnv): TokenVariable[][];
  /** Matches the tracker's tokens, so that one which is in no variable stays out of published text too. */
  tokenPattern?: RegExp;
  /** Matches a reference to an issue, if a merged `Closes REFERENCE` closes that issue. */
  closingReference?: RegExp;
  /** Set this if the tracker links a pull request to every issue whose id is in the pull request's title. */
  linksIdsInTitle?: true;
  /** Fills in the filters whose defaults come from the project, before they are stored. */
  resolve?(filters: Filters<Options>, git: Git): Promise<Filters<Options>>;
  /** Finds the token, and sends no request yet. */
  open(filters: Filters<Options>, git: Git, retry: RetryPolicy): Promise<Tracker>;
  /** Connects for `ralph plan --to`, and refuses a token or a filter that cannot work. */
  openCreator(filters: Filters<Options>, git: Git, retry: RetryPolicy): Promise<IssueCreator>;
}

export const label = {
  ...list(text("NAME", "the name of a label")),
  storedAs: "labels",
  help: "only issues with this label",
} as const satisfies TrackerOption;
