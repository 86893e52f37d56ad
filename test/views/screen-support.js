import { defaultSettings } from "../../src/core/default-settings.ts";
import { JOURNAL_FORMAT } from "../../src/core/events.ts";
import { apply } from "../../src/core/fold.ts";
import { NO_USAGE } from "../../src/core/spend.ts";
import { Controller } from "../../src/ui/screen/controller.ts";
import { frame } from "../../src/ui/screen/frame.ts";
import { ScreenModel } from "../../src/ui/screen/model.ts";
import { paint } from "../../src/ui/screen/rows.ts";

const START = Date.UTC(2027, 0, 5, 12);
const REMARKS = { changedTests: [], placeholders: [] };

const filesOf = (id) => ({ tree: `${id}`, head: `${id}`, index: null, checkPrint: `${id}`, workPrint: `${id}` });

export function checkResult(passed = true, command = "npm test") {
  const rest = { timedOut: false, flaky: false, reused: false, ms: 1200, log: "", tests: { passed: [], failed: [] } };
  return { command, passed, exitCode: Number(!passed), excerpt: passed ? "" : "expected 2, got 3", ...rest };
}

/** A run made of events alone, with a clock that the test moves, and the screen that it would have. */
export class Play {
  now = START;
  events = [];
  state = null;
  #iterations = 0;

  constructor(titles, { settings = {}, reportsCost = true } = {}) {
    this.record({
      type: "run-started",
      format: JOURNAL_FORMAT,
      runId: "20270105-120000-000",
      input: { root: "/shop", cwd: "/shop", tasksFile: "TASKS.md", goal: null, tracker: null },
      settings: { ...defaultSettings("claude"), ...settings },
      agent: { label: "Claude Code", billing: "an API key", reportsCost },
    });
    const fields = { dependsOn: [], check: null, files: [], model: null, testsMayChange: false, humanGate: false };
    const changed = titles.map((title, at) => ({ id: `T${at + 1}`, title, status: "open", ...fields }));
    this.record({ type: "tasks-changed", changed, order: null });
    const accepted = { files: filesOf(0), checks: [checkResult()], deferred: [] };
    this.record({ type: "surveyed", files: filesOf(0), idlePrint: "0", accepted, projectChecks: ["npm test"] });
  }

  record(fact) {
    this.events.push({ ...fact, at: this.now });
    this.state = apply(this.state, this.events.at(-1));
    this.model ??= new ScreenModel(this.state);
    this.controller ??= new Controller(this.model, {});
    this.tell(fact);
  }

  tell = (progress) => this.model.add({ ...progress, at: this.now }, this.state);
  does = (activity, lane) => this.tell({ type: "agent-activity", iteration: this.#iterations, activity, lane });

  pass(seconds) {
    this.now += seconds * 1000;
  }

  /** Returns the iteration's number. */
  begin(task, lane) {
    const iteration = ++this.#iterations;
    if (lane) this.record({ type: "lane-assigned", task, lane });
    if (lane) this.record({ type: "lane-ready", files: this.state.files, restored: false, lane });
    this.record({ type: "iteration-started", iteration, job: { kind: "task", task }, folder: `${iteration}`, lane });
    return iteration;
  }

  reply(iteration, { lane, usage = {}, message = "Done." } = {}) {
    const reply = { message, failure: null, denied: [] };
    const call = { reply, usage: { ...NO_USAGE, ...usage }, cutoff: null, ms: 1000, wrote: [] };
    this.record({ type: "agent-finished", iteration, lane, ...call });
  }

  /** It closes its task, unless it has a question. */
  land(iteration, task, { lane, question = null } = {}) {
    const files = filesOf(iteration);
    const claims = { subject: task, claimed: [task], gaveUp: false, evaded: [] };
    const found = { projectChecks: ["npm test"], checks: [checkResult()], hook: null, objections: [], review: null };
    const evidence = { files, idlePrint: files.tree, signals: { question }, claims, remarks: REMARKS, ...found };
    const closed = question ? [] : [{ task, empty: false, provisional: false }];
    const verdict = { refusals: [], changed: true, idle: false, closed, returned: [], block: null, halt: null };
    this.record({ type: "iteration-assessed", iteration, evidence, verdict, lane });
    this.record({ type: "iteration-landed", iteration, files, commit: "abcdef1", shelf: null, deferred: [], lane });
  }

  iterate(task, { seconds = 60, ...how } = {}) {
    const iteration = this.begin(task, how.lane);
    this.pass(seconds);
    this.reply(iteration, how);
    this.land(iteration, task, how);
    return iteration;
  }

  rows(columns = 80, rows = 24) {
    return frame(this.model, this.controller, { columns, rows }, this.now).rows.map((row) => paint(row, false));
  }

  screen = (...size) => this.rows(...size).join("\n");
}

export const steps = (count) => Array.from({ length: count }, (_, at) => `Step ${at + 1}`);
