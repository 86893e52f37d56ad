// This program is the scripted agent of `ralph demo`.
import { existsSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { SCRIPT } from "./project.ts";

/** The agent pauses for this long between steps, so that a viewer can read along. */
const PACE_MS = 400;

await text(process.stdin);
const turns = SCRIPT[process.env.RALPH_TASK_ID ?? ""];
const hasTried = Object.keys(turns?.first.files ?? {}).every((name) => existsSync(name));
const turn = (hasTried && turns?.corrected) || turns?.first;

for (const [name, content] of Object.entries(turn?.files ?? {})) {
  await sleep(PACE_MS);
  writeFileSync(name, content);
  console.log(`Wrote ${name}`);
}
await sleep(PACE_MS);
console.log(turn ? `${turn.says}\n<promise>TASK_DONE</promise>` : "BLOCKED: this task is not in my script.");
