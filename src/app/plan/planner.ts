import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "../../agents/agents.ts";
import { agentProgram } from "../../agents/environment.ts";
import { endings } from "../../core/endings.ts";
import type { Activity, Ending, Reply } from "../../core/events.ts";
import type { AgentChoice } from "../../core/settings.ts";
import { addUsage, costLimit, NO_SPEND, NO_USAGE } from "../../core/spend.ts";
import { hasReset } from "../../core/state.ts";
import { duration, sentence, shellQuote } from "../../core/text.ts";
import type { Program, Running } from "../../system/process/program.ts";
import { planEndings } from "./endings.ts";
import type { Session } from "./session.ts";
import type { Setup } from "./setup.ts";

export interface Watcher {
  calling(call: number, agent: string): void;
  activity(activity: Activity): void;
  notice(text: string): void;
}

export interface Answer extends Reply {
  /** A timeout or the cost cap may have ended it before it had finished. */
  cutShort: boolean;
}

const MAX_RETRIES = 5;
const FIRST_BACK_OFF_MS = 1000;
const TICK_MS = 1000;

/** Calls the agent within the limits, through its faults and usage limits, and lets it change only the task file. */
export class Planner {
  readonly warnings = new Set<string>();
  spend = NO_SPEND;
  calls = 0;
  /** In calls and waits. A person's time to answer is not counted. */
  ms = 0;
  readonly #session: Session;
  readonly #setup: Setup;
  readonly #watcher: Watcher;
  readonly #resets = new Map<AgentChoice, number>();

  constructor(session: Session, setup: Setup, watcher: Watcher) {
    this.#session = session;
    this.#setup = setup;
    this.#watcher = watcher;
  }

  async ask(wanted: AgentChoice, prompt: string): Promise<Answer | Ending> {
    const { stop } = this.#session;
    const { fallback, waitForReset, maxTimeMs } = this.#setup.settings;
    const resetOf = (agent: AgentChoice): number => this.#resets.get(agent) ?? 0;
    const roster = fallback ? [wanted, fallback] : [wanted];
    const free = (): AgentChoice | undefined => roster.find((agent) => resetOf(agent) <= Date.now());

    for (let faults = 0; ; ) {
      const ending = stop.aborted ? planEndings.cancelled(stop.reason) : this.#limitReached();
      if (ending) return ending;
      const agent = free() ?? wanted;
      const answer = await this.#call(agent, prompt);
      const { failure } = answer;
      if (stop.aborted) continue;
      if (!failure) return answer;

      if (failure.kind === "limit" && hasReset(failure, Date.now())) {
        this.#resets.set(agent, failure.resetsAt);
        this.#watcher.notice(`The agent is at its usage limit: ${sentence(failure.message)}`);
        if (free()) continue;
        if (!waitForReset) return planEndings.agentFailed(failure, 0);
        const waitMs = Math.min(...roster.map(resetOf)) - Date.now();
        if (waitMs > this.#timeLeft()) return planEndings.limit(endings.resetTooLate(maxTimeMs, waitMs), "--max-time");
        await this.#wait(waitMs);
      } else {
        if (failure.kind === "fatal" || ++faults > MAX_RETRIES) return planEndings.agentFailed(failure, faults);
        this.#watcher.notice(`The agent failed: ${sentence(failure.message)}`);
        await this.#wait(Math.min(FIRST_BACK_OFF_MS * 2 ** (faults - 1), this.#timeLeft()));
      }
    }
  }

  async #call(choice: AgentChoice, prompt: string): Promise<Answer> {
    const { supervisor, checkpoint, readable } = this.#session;
    const { settings, input, tasksFile, checks } = this.#setup;
    const agent = createAgent({ ...settings, agent: choice }, supervisor.env);
    const folder = join(this.#session.folder, `call-${++this.calls}`);
    mkdirSync(folder);
    writeFileSync(join(folder, "prompt.md"), prompt);

    const { cwd } = input;
    const timeoutMs = Math.min(settings.timeoutMs || Infinity, this.#timeLeft());
    const bounds = { cwd, timeoutMs, idleTimeoutMs: settings.idleTimeoutMs, log: join(folder, "agent.log") };
    const env = { RALPH_ROLE: "plan", RALPH_TASKS_FILE: tasksFile, RALPH_MODEL: choice.model ?? undefined };
    let running: Running | undefined;
    const start = (program: Program): Running => {
      const told = { ...program, env: { ...program.env, ...env } };
      running = supervisor.start(agentProgram(told, agent, settings, supervisor.env), bounds);
      return running;
    };

    this.#watcher.calling(this.calls, agent.info.label);
    await checkpoint.beforeCall();
    const { cap, used } = costLimit(settings.maxCostUsd, this.spend);
    const started = performance.now();
    let usage = NO_USAGE;
    const reply = await agent.call({
      prompt,
      cwd,
      checks,
      readable,
      start,
      tools: [],
      readOnly: false,
      budgetUsd: cap > 0 ? cap - used : null,
      onActivity: this.#watcher.activity,
      onUsage(total) {
        usage = total;
      },
    });
    const stopped = (await running?.exit)?.stopped;
    this.ms += performance.now() - started;
    this.spend = addUsage(this.spend, usage);

    for (const warning of await checkpoint.afterCall()) this.warnings.add(warning);
    for (const rule of reply.denied)
      this.warnings.add(`The planner was denied what --allow ${shellQuote(rule)} permits.`);
    return { ...reply, cutShort: stopped === "timeout" || stopped === "idle-timeout" || this.#isOverCap() };
  }

  #limitReached(): Ending | null {
    const { maxCostUsd, maxTokens, maxTimeMs } = this.#setup.settings;
    const { cap, used } = costLimit(maxCostUsd, this.spend);
    const { tokens } = this.spend;
    if (this.#isOverCap()) return planEndings.limit(endings.maxCost(cap, used), "--max-cost");
    if (maxTokens > 0 && tokens >= maxTokens)
      return planEndings.limit(endings.maxTokens(maxTokens, tokens), "--max-tokens");
    return this.#timeLeft() > 0 ? null : planEndings.limit(endings.maxTime(maxTimeMs, this.ms), "--max-time");
  }

  #isOverCap(): boolean {
    const { cap, used } = costLimit(this.#setup.settings.maxCostUsd, this.spend);
    return cap > 0 && used >= cap;
  }

  #timeLeft(): number {
    return Math.max(0, (this.#setup.settings.maxTimeMs || Infinity) - this.ms);
  }

  /** Goes by the wall clock, because a timer stands still while the machine sleeps. */
  async #wait(ms: number): Promise<void> {
    const { stop: signal } = this.#session;
    const from = Date.now();
    this.#watcher.notice(`Trying again in ${duration(ms)}.`);
    while (!signal.aborted && Date.now() < from + ms)
      await sleep(Math.min(TICK_MS, from + ms - Date.now()), null, { signal }).catch(() => {});
    this.ms += Date.now() - from;
  }
}
