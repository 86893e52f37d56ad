import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "../../agents/agents.ts";
import { awaitAgent, callFinished, deadline } from "../../core/call-policy.ts";
import { type CallResult, type Ending, JOURNAL_FORMAT, type Wait } from "../../core/events.ts";
import { firstState } from "../../core/first-state.ts";
import type { AgentChoice } from "../../core/settings.ts";
import { costLimit, NO_USAGE } from "../../core/spend.ts";
import { runTime, type State } from "../../core/state.ts";
import { shellQuote } from "../../core/text.ts";
import type { Owner } from "../../engine/session/lock.ts";
import { openRuntime, openSupervisor, type Runtime } from "../../engine/session/runtime.ts";
import type { Host } from "../../engine/session/session.ts";
import { type Caller, callAgent } from "../../engine/steps/call-agent.ts";
import { FOR_AGENT } from "../../engine/steps/prompt-files.ts";
import { hideVariables } from "../../services/notify/secrets.ts";
import { makePrivateFolder } from "../../system/home.ts";
import type { Trial } from "../doctor/trial.ts";
import { Checkpoint, refsName } from "./checkpoint.ts";
import type { PlanSetup } from "./setup.ts";
import type { LiveView } from "./view.ts";

export const PLAN_AGAIN = "run `ralph plan` again";
const TICK_MS = 1000;

interface Answer {
  message: string;
  /** This is true if a timeout or the cost cap may have ended the call before the planner had finished. */
  cutShort: boolean;
}

/**
 * Calls the planning agent as a run calls its agent, and lets it change only the task file. Planning has no journal,
 * so the state that the call policy reads is kept in memory.
 */
export class Planner {
  readonly warnings = new Set<string>();
  readonly checkpoint: Checkpoint;
  readonly setup: PlanSetup;
  readonly view: LiveView;
  readonly #run: Caller & { state: State; cancel: AbortSignal };

  static async open(host: Host, { mark, folder }: Owner, setup: PlanSetup, view: LiveView): Promise<Planner> {
    const { input, settings } = setup;
    makePrivateFolder(join(folder, FOR_AGENT));
    hideVariables(host.env, settings);
    const stop = { cancel: host.cancel.signal, hurry: host.hurry };
    const runtime = await openRuntime({ input, env: host.env, mark, settings: () => settings }, { folder, stop });
    return new Planner(runtime, await openSupervisor(runtime, setup), setup, view);
  }

  private constructor(
    runtime: Runtime,
    programs: Pick<Caller, "supervisor" | "temporary">,
    setup: PlanSetup,
    view: LiveView,
  ) {
    const { folder, env, stop } = runtime;
    const { input, settings, agent } = setup;
    const runId = refsName(folder);
    this.checkpoint = Checkpoint.create(runtime, setup);
    this.setup = setup;
    this.view = view;
    this.#run = {
      ...programs,
      state: firstState({ type: "run-started", format: JOURNAL_FORMAT, runId, input, settings, agent, at: Date.now() }),
      cwd: input.cwd,
      folder,
      snapshots: this.checkpoint.snapshots,
      cancel: stop.cancel,
      agent: (choice) => createAgent({ ...settings, agent: choice }, env),
      showProgress: (progress) => progress.type === "agent-activity" && view.activity(progress.activity),
    };
  }

  get state(): State {
    return this.#run.state;
  }

  /** Returns the only folder outside the project that the planner may read. */
  get readable(): string {
    return join(this.#run.folder, FOR_AGENT);
  }

  /** Returns the ending if the planning was told to stop, and otherwise null. */
  get cancelled(): Ending | null {
    const { cancel } = this.#run;
    return cancel.aborted ? { ...cancel.reason, next: PLAN_AGAIN } : null;
  }

  /** Returns a trial on the files as they are now. Its commands are confined as a run's checks are. */
  async openTrial(): Promise<Trial> {
    const { snapshots, supervisor, temporary, folder } = this.#run;
    const { input, settings } = this.setup;
    const { tree } = await snapshots.take();
    return { snapshots, supervisor, temporary, folder, input, settings, tree, say: (text) => this.view.doing(text) };
  }

  /** Calls an agent until one answers. The clock runs only in here, so the time that a person takes is not counted. */
  async ask(wanted: AgentChoice, prompt: string): Promise<Answer | Ending> {
    this.#update({ lastEventAt: Date.now() });
    const answer = await this.#callWithRetries(wanted, prompt);
    this.#update({ activeMs: runTime(this.state, Date.now()) });
    return answer;
  }

  async #callWithRetries(wanted: AgentChoice, prompt: string): Promise<Answer | Ending> {
    while (!this.cancelled) {
      const next = awaitAgent(this.state, Date.now(), wanted);
      if (!("kind" in next)) {
        const { reply, cutoff } = await this.#call(next, prompt);
        if (this.cancelled) break;
        if (!reply.failure) return { message: reply.message, cutShort: cutoff !== null || this.#isOverCostCap() };
        this.view.failed(reply.failure);
      } else if (next.kind === "wait") await this.#wait(next.wait);
      else return withPlanningAdvice(next.ending);
    }
    return this.cancelled;
  }

  async #call(agent: AgentChoice, prompt: string): Promise<CallResult> {
    const { settings, tasksFile, checks } = this.setup;
    const number = this.state.calls + 1;
    const folder = `call-${number}`;
    mkdirSync(join(this.#run.folder, folder));
    writeFileSync(join(this.#run.folder, folder, "prompt.md"), prompt);
    this.view.calling(number, this.#run.agent(agent).info.label);

    await this.checkpoint.beforeCall();
    this.#update({ calls: number, call: { agent, usage: NO_USAGE } });
    const now = Date.now();
    const result = await callAgent(this.#run, {
      agent,
      prompt,
      iteration: number,
      folder,
      env: { RALPH_ROLE: "plan", RALPH_TASKS_FILE: tasksFile },
      // `--max-time` ends the call and not the planning, so that a plan which was written in time is still taken.
      timeoutMs: Math.min(settings.timeoutMs || Infinity, Math.max(1, deadline(this.state, now) - now)),
      tools: [],
      checks,
      readOnly: false,
      readable: this.readable,
      onUsage: (usage) => this.#update({ call: { agent, usage } }),
    });
    this.#update(callFinished(this.state, { ...result, at: Date.now() }));

    const undone = await this.checkpoint.afterCall();
    // What the planner did to a copy has harmed nothing, and goes with that copy.
    if (!this.setup.isCopy) for (const warning of undone) this.warnings.add(warning);
    for (const rule of result.reply.denied)
      this.warnings.add(`The planner was denied what --allow ${shellQuote(rule)} permits.`);
    return result;
  }

  /** The wait goes by the wall clock, because a timer stands still while the machine sleeps. */
  async #wait(wait: Wait): Promise<void> {
    const { until } = wait;
    const { cancel: signal } = this.#run;
    this.view.waiting(wait);
    while (!signal.aborted && Date.now() < until)
      await sleep(Math.min(TICK_MS, until - Date.now()), null, { signal }).catch(() => {});
    this.#update({ failure: null });
  }

  #isOverCostCap(): boolean {
    const { cap, used } = costLimit(this.state.settings.maxCostUsd, this.state.spend);
    return cap > 0 && used >= cap;
  }

  #update(changes: Partial<State>): void {
    this.#run.state = { ...this.state, ...changes };
  }
}

/** A run's endings advise `ralph resume`, but a planning cannot be resumed. */
function withPlanningAdvice(ending: Ending): Ending {
  if (ending.outcome === "budget")
    return { ...ending, next: `${PLAN_AGAIN}, with a higher ${/--max-\w+/.exec(ending.next)}` };
  return { ...ending, next: ending.next.replace("ralph logs", "read the logs").replace("ralph resume", PLAN_AGAIN) };
}
