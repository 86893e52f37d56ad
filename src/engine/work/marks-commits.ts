import { isCustom } from "../../agents/custom.ts";
import type { State } from "../../core/state.ts";

/**
 * Whether the agent's commits can be told from a person's. That needs an agent which Ralph starts itself: not the
 * Claude Code session of the plugin, nor a function that a program gave to the library. With lanes and on
 * Temporal no person commits where the agent works, and the reflog does not travel with the commits.
 */
export function marksCommits({ agent, settings, input }: State): boolean {
  return !agent.conversation && !isCustom(settings.agent) && !input.parallel && !input.temporal;
}
