import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { RALPH } from "../support/sandpit.js";

export const PLUGIN = fileURLToPath(new URL("../../plugin", import.meta.url));
const HOOKS = JSON.parse(readFileSync(join(PLUGIN, "hooks/hooks.json"), "utf8")).hooks;

/** The command notes each of its starts in `$OUT/ralph-starts`. */
export function installRalph(sandpit) {
  const script = `#!/bin/sh\necho "$1" >> "${sandpit.out}/ralph-starts"\nexec node "${RALPH}" "$@"\n`;
  writeFileSync(join(sandpit.bin, "ralph"), script, { mode: 0o755 });
}

/** A Claude Code session that the test plays. It fires the plugin's own hooks, as `test/real/plugin.test.js` sees the CLI do. */
export class Session {
  id = randomUUID();
  #turn = randomUUID();
  #waiting = new Map();

  constructor(sandpit, env = {}) {
    installRalph(sandpit);
    this.sandpit = sandpit;
    this.transcript = join(sandpit.home, `${this.id}.jsonl`);
    this.ticket = join(sandpit.home, "data", `${this.id}.loop`);
    this.env = {
      ...sandpit.env,
      CLAUDE_PLUGIN_ROOT: PLUGIN,
      CLAUDE_PLUGIN_DATA: dirname(this.ticket),
      CLAUDE_CODE_SESSION_ID: this.id,
      ...env,
    };
    this.process = fork(new URL("claude-code.js", import.meta.url), {
      cwd: sandpit.dir,
      env: sandpit.env,
      execArgv: [],
    });
    this.process.on("message", ({ id, pid, ...result }) => {
      if (pid) this.hookPid = pid;
      else this.#waiting.get(id)(result);
    });
    sandpit.running.add(this.process);
  }

  /** Resolves to the `prompt` for Claude, if there is one, what the user is `told`, and the raw `answer`. */
  async fire(name, fields = {}) {
    const id = randomUUID();
    const where = {
      session_id: this.id,
      prompt_id: this.#turn,
      transcript_path: this.transcript,
      cwd: this.sandpit.dir,
    };
    const event = { hook_event_name: name, ...where, ...fields };
    this.process.send({ id, command: HOOKS[name][0].hooks[0].command, env: this.env, event });
    const { code, stdout, stderr } = await new Promise((resolve) => this.#waiting.set(id, resolve));
    const answer = JSON.parse(stdout || "{}");
    const told = answer.systemMessage ?? answer.reason ?? answer.stopReason ?? stderr;
    return { code, answer, told, prompt: answer.hookSpecificOutput?.additionalContext ?? null };
  }

  /** Types while Claude is idle, which begins a turn. */
  async type(prompt) {
    this.#turn = randomUUID();
    const submitted = await this.fire("UserPromptSubmit", { prompt });
    const [, name, args] = /^\/(\S+)\s*(.*)$/s.exec(prompt) ?? [];
    if (!name) return submitted;
    const isProofOff = name === "ralph-loop" && !this.sandpit.proof;
    const command_args = isProofOff ? `--proof off ${args}` : args;
    return this.fire("UserPromptExpansion", { command_name: `ralph-loop:${name}`, command_args });
  }

  /** Leaves the line of an Esc in the transcript, and fires no hook. The pauses outlast the coarse clock of file times. */
  async escape() {
    await sleep(20);
    const message = { content: [{ type: "text", text: "[Request interrupted by user]" }] };
    appendFileSync(this.transcript, `${JSON.stringify({ type: "user", timestamp: new Date(), message })}\n`);
    await sleep(20);
  }

  /** Writes one request to the transcript. At this model's price, 1,000 tokens cost $0.003. */
  request(block, { tokens = 1000, file = this.transcript, id = randomUUID() } = {}) {
    const stop_reason = block.type === "text" ? "end_turn" : "tool_use";
    const message = { id, model: "claude-sonnet-4-5", stop_reason, content: [block], usage: { input_tokens: tokens } };
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, `${JSON.stringify({ type: "assistant", message })}\n`);
  }

  use(name, input, options) {
    this.request({ type: "tool_use", name, input }, options);
    return this.fire("PreToolUse", { tool_name: name, tool_input: input });
  }

  stop(text, options) {
    this.request({ type: "text", text }, options);
    return this.fire("Stop", { last_assistant_message: text });
  }

  async kill() {
    this.process.kill("SIGKILL");
    await once(this.process, "exit");
  }
}
