import { hasLeftOut } from "../core/left-out.ts";
import { hiddenChecksResult, hiddenChecksSpec } from "../core/standard-gates.ts";
import type { Gate } from "./gate.ts";

/** Runs the commands of `--hidden-check` at the finish, on what is committed. */
export const hiddenChecks: Gate = {
  step: {
    spec: hiddenChecksSpec,
    async run({ state, check, inCleanCheckout }) {
      const commands = state.settings.hiddenChecks;
      const results = hasLeftOut(state) ? inCleanCheckout((_, checkThere) => checkThere(commands)) : check(commands);
      return hiddenChecksResult(await results);
    },
  },
};
