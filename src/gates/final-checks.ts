import { failing } from "../core/checks.ts";
import { adviseOnLeftOut, hasLeftOut } from "../core/left-out.ts";
import { code } from "../core/markdown.ts";
import { oneLine, some } from "../core/text.ts";
import type { Gate } from "./gate.ts";

export const FINAL_CHECKS = "final-checks";

const named = (commands: string[]): string => some(commands.map((command) => code(oneLine(command, 100))));

/** Runs the commands of `--final-check` at the finish, on what is committed. */
export const finalChecks: Gate = {
  instructions: ({ finalChecks: commands }) =>
    commands.length > 0 ? [`Once all the work is done, it runs ${named(commands)}, which may be slow.`] : [],

  step: {
    spec: ({ settings: { finalChecks: commands } }) =>
      commands.length > 0 ? { id: FINAL_CHECKS, phase: "finish", label: "The final checks", commands } : null,

    async run({ state, check, inCleanCheckout }) {
      const commands = state.settings.finalChecks;
      const isInCheckout = hasLeftOut(state);
      const checks = await (isInCheckout ? inCleanCheckout((_, checkThere) => checkThere(commands)) : check(commands));
      const failed = failing(checks);
      if (failed.length === 0) return { passed: true, reason: "", headline: null, checks };

      const isSlow = failed.every(({ timedOut }) => timedOut);
      const reason = `the final check ${named(failed.map(({ command }) => command))} ${isSlow ? "timed out" : "failed"}`;
      const lead = `The run cannot complete: ${reason} on a clean checkout of the commit, which may lack`;
      const feedback = isInCheckout && adviseOnLeftOut(lead, state.leftOut);
      return {
        passed: false,
        reason,
        headline: null,
        checks,
        ...(feedback && { feedback }),
        ...(isSlow && { fix: "make it end sooner, or choose a longer --check-timeout" }),
      };
    },
  },
};
