import { unmeteredAgents } from "../agents/agents.ts";
import type { AgentInfo } from "../core/events.ts";
import { chooseChecks, type Settings } from "../core/settings.ts";
import type { State } from "../core/state.ts";
import { withChoice } from "../core/task-choice.ts";
import type { Setup } from "../engine/session/setup.ts";
import { nameBounds } from "../gates/bounds/bound-measure.ts";
import { withBounds } from "../gates/bounds/stated-bounds.ts";
import { describeTracker } from "../services/trackers.ts";
import type { Overview } from "../ui/text/banner.ts";

export function overviewOf({ input, settings, agent, plan, checks, detected, leftOut }: Setup): Overview {
  const issues = describeTracker(input.tracker);
  const tasks = withBounds(plan?.tasks ?? []);
  const all = [...checks, ...nameBounds({ input, settings, tasks })];
  return {
    input,
    settings,
    agent: agent.info,
    tasks,
    issues,
    checks: all,
    leftOut,
    unchecked: detected?.unchecked,
    subscription: false,
    unmetered: unmeteredAgents(settings, process.env),
  };
}

export function overviewAtResume(state: State, settings: Settings, agent: AgentInfo): Overview {
  const { input, tasks, projectChecks, spend } = state;
  const checks = [...chooseChecks({ input, settings }, projectChecks), ...nameBounds({ input, settings, tasks })];
  const issues = describeTracker(input.tracker);
  return {
    input,
    settings,
    agent,
    tasks: withChoice(tasks, state.redoing ?? settings.only),
    issues,
    checks,
    leftOut: state.leftOutChecks,
    subscription: spend.subscription,
    unmetered: unmeteredAgents(settings, process.env),
  };
}
