// Runs the real loop on the pure core, with a clock that jumps and a model of the files and of the agents' services.
import { defaultSettings } from "../../src/core/default-settings.ts";
import { apply } from "../../src/core/fold.ts";
import { loop } from "../../src/core/loop.ts";
import { RunningSteps } from "../../src/core/running-steps.ts";
import { NO_USAGE } from "../../src/core/spend.ts";
import { standardSpecs } from "../../src/core/standard-gates.ts";
import { verdictOrNextGate } from "../../src/core/verdict.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

export const OVERLOADED = { kind: "passing", message: "Overloaded", outage: "service" };
export const OFFLINE = { kind: "passing", message: "Connection refused", outage: "network" };
export const limitUntil = (resetsAt) => ({ kind: "limit", message: "You have hit your limit", resetsAt });

const AGENT = { label: "main", billing: "", reportsCost: true };
const FIELDS = { title: "", status: "open", files: [], check: null, model: null };

/**
 * `service({ agent, role, now })` says how a call goes: its `failure`, the `windows` that it reports and the `ms` that it
 * takes. The work on a task in `stuck` always breaks the check. `after` maps a task to the one that it waits for. The
 * runner is killed in the call that is under way at `killedAt`, and is resumed ten minutes later.
 */
export async function night({ tasks = 1, service = () => ({}), stuck = [], after = {}, killedAt, ...choices }) {
  const driver = new NightDriver({ service, stuck, killedAt });
  const settings = { ...defaultSettings("main"), proof: "off", ...choices };
  const input = { endsOnPromise: false, goal: null, tracker: null, promise: { text: "COMPLETE" } };
  const ids = Array.from({ length: tasks }, (_, at) => `T${at + 1}`);
  driver.record({ type: "run-started", format: 3, runId: "run", input, settings, agent: AGENT });
  const changed = ids.map((id) => ({ ...FIELDS, id, dependsOn: after[id] ? [after[id]] : [] }));
  driver.record({ type: "tasks-changed", changed, order: null });

  const errors = [];
  const onError = (error) => {
    errors.push(error);
    driver.isLeaving = true;
  };
  for (;;) {
    const ending = await loop(driver, new RunningSteps(driver, onError));
    if (errors.length > 0) throw errors[0];
    if (ending) return { ending, state: driver.state, events: driver.events, calls: driver.calls, now: driver.time };
    driver.restart();
  }
}

class NightDriver {
  isLeaving = false;
  isPausing = false;
  time = 0;
  state = null;
  events = [];
  calls = [];
  #files = "start";

  constructor(world) {
    this.world = world;
  }

  now = () => this.time;
  refresh() {}
  nextChange = () => new Promise(() => {});
  canStart = () => true;

  record(fact) {
    if (this.events.push({ ...fact, at: this.time }) > 20_000) throw new Error("The run does not end.");
    this.state = apply(this.state, this.events.at(-1));
  }

  async sleep(_, until) {
    this.time = Math.max(this.time, until);
    return true;
  }

  /** A new process knows only the journal. */
  restart() {
    this.state = JSON.parse(JSON.stringify(this.events)).reduce(apply, null);
    const diedAt = this.time;
    this.time += 10 * MINUTE;
    this.record({ type: "run-interrupted", diedAt });
    this.record({ type: "run-resumed", settings: this.state.settings, agent: AGENT });
    this.isLeaving = false;
  }

  async perform(_, step) {
    if (step.kind !== "sync") this[step.kind](step);
    return true;
  }

  get #snapshot() {
    const tree = this.#files;
    return { tree, head: null, index: null, checkPrint: tree, workPrint: tree };
  }

  get #checks() {
    return [{ command: "test", passed: !this.#files.startsWith("broken"), tests: { passed: [], failed: [] } }];
  }

  /** Returns null if the runner is killed during the call. */
  #call({ name: agent }, role) {
    const { service, killedAt = Number.POSITIVE_INFINITY } = this.world;
    const { failure = null, windows, ms = failure ? 0 : 4 * MINUTE } = service({ agent, role, now: this.time });
    this.calls.push({ agent, role, at: this.time, failed: failure !== null });
    this.isLeaving = this.time <= killedAt && killedAt < this.time + ms;
    this.time = this.isLeaving ? killedAt + 1 : this.time + ms;
    const usage = { ...NO_USAGE, tokens: failure ? 0 : 1000, costUsd: failure ? 0 : 0.25 };
    return this.isLeaving ? null : { reply: { message: "", denied: [], failure, windows }, usage, cutoff: null, ms };
  }

  baseline() {
    const files = this.#snapshot;
    const accepted = this.state.accepted ?? { files, checks: this.#checks, deferred: [] };
    const gates = standardSpecs(this.state);
    this.record({ type: "surveyed", files, idlePrint: files.tree, accepted, projectChecks: ["test"], gates });
  }

  iterate({ iteration, job, agent }) {
    this.record({ type: "iteration-started", iteration, job, agent, folder: "" });
    const result = this.#call(agent, "work");
    if (!result) return;
    if (!result.reply.failure) this.#files = `${this.world.stuck.includes(job.task) ? "broken" : "good"}-${iteration}`;
    this.record({ type: "agent-finished", iteration, ...result });
  }

  assess() {
    const { task } = this.state.current.job;
    this.time += 20 * SECOND;
    const evidence = {
      files: this.#snapshot,
      idlePrint: this.#files,
      signals: { taskDone: true, question: null },
      claims: { subject: task, claimed: [task], evaded: [] },
      projectChecks: ["test"],
      checks: this.#checks,
      objections: [],
      review: null,
    };
    this.record(verdictOrNextGate(this.state, evidence));
  }

  gate({ gate: { id: role }, agent }) {
    this.record({ type: "opinion-asked", role, agent });
    const result = this.#call(agent, role);
    if (!result) return;
    const opinion = result.reply.failure ? null : { answer: "yes", reason: "" };
    this.record({ type: "opinion-given", role, opinion, ...result });
    if (opinion) this.record(verdictOrNextGate(this.state, { ...this.state.current.examined, review: opinion }));
  }

  land() {
    const { current, accepted } = this.state;
    if (current.assessment.verdict.shelve) this.#files = accepted.files.tree;
    const landing = { files: this.#snapshot, commit: null, shelf: null, deferred: [] };
    this.record({ type: "iteration-landed", iteration: current.number, ...landing });
  }

  abandon() {
    this.record({ type: "iteration-abandoned", iteration: this.state.current.number, files: this.#snapshot });
  }
}
