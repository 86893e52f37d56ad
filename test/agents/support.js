import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createAgent } from "../../src/agents/agents.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { applyChoices } from "../../src/engine/settings/choices.ts";
import { newOwnerMark } from "../../src/system/process/marks.ts";
import { Supervisor } from "../../src/system/process/supervisor.ts";

const PLAYER = fileURLToPath(new URL("player.js", import.meta.url));

/** Puts a program on the sandpit's PATH that plays these steps: see player.js. */
export function standIn(p, program, steps) {
  writeFileSync(join(p.out, "steps.json"), JSON.stringify(steps.flat(2)));
  writeFileSync(join(p.bin, program), `#!/bin/sh\nexec node "${PLAYER}" "$OUT" ${program} "$@"\n`, { mode: 0o755 });
}

/**
 * One call of an agent, as a run makes it, with the sandpit's environment alone. `agent` is as in `--agent`.
 * `onActivity(activity, cancel)` may stop it, and `hurried` has it stopped in a hundredth of the time that it asks for.
 */
export async function callAgent(p, agent, { settings, onActivity, hurried, idleTimeoutMs, ...call } = {}) {
  const stop = new AbortController();
  const signals = { cancel: stop.signal, hurry: new AbortController().signal };
  const supervisor = new Supervisor(p.env, newOwnerMark(), signals);
  const readable = join(p.base, "readable");
  mkdirSync(readable, { recursive: true });
  const seen = { activities: [], usage: null, totals: [] };
  const chosen = { ...applyChoices(defaultSettings("claude"), { agent }), ...settings };
  const reply = await createAgent(chosen, p.env).call({
    ...{ prompt: "Do it.", cwd: p.dir, tools: ["npm"], checks: [], readOnly: false, readable, budgetUsd: null },
    ...call,
    start(program) {
      const bounds = { cwd: p.dir, log: join(p.base, "agent.log"), timeoutMs: 100_000, idleTimeoutMs };
      const running = supervisor.start(program, bounds);
      return hurried ? { ...running, dismissIn: (ms) => running.dismissIn(ms && ms / 100) } : running;
    },
    onActivity(activity) {
      seen.activities.push(activity);
      onActivity?.(activity, () => stop.abort());
    },
    onUsage(usage) {
      seen.usage = usage;
      seen.totals.push(usage);
    },
  });
  return { ...reply, ...seen };
}
