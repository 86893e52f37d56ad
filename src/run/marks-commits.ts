import { isCustom } from "../agents/custom.ts";
import type { State } from "../core/state.ts";

/**
 * Whether the agent's commits can be told from a person's. That needs an agent which Ralph starts itself: not the
 * Claude Code session of the plugin, nor a function that a program gave to the library.
 */
export function marksCommits({ agent, settings }: State): boolean {
  return !agent.conversation && !isCustom(settings.agent);
}
