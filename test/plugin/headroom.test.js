// The plugin answers most tool calls in its shell script. These tests show that it misses nothing that Ralph would act on.
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/test.js";
import { Session } from "./support.js";

const CANCEL = '{"type":"queue-operation","operation":"enqueue","content":"/cancel-ralph"}\n';
const ls = (claude, options) => claude.use("Bash", { command: "ls" }, options);
const recordOf = (claude) => claude.ticket.replace(/loop$/, "tool");

/** Starts a loop, and makes the tool call at which Ralph records the headroom. */
async function looping(p, flags = "") {
  const claude = new Session(p);
  await claude.type(`/ralph-loop Go ${flags}`);
  await ls(claude);
  return claude;
}

/** Replaces the ralph command with one that keeps its input, and answers with its parent's id. */
function standInForRalph(p) {
  writeFileSync(join(p.bin, "ralph"), '#!/bin/sh\ncat > "$OUT/event"\necho "{\\"parent\\":$PPID}"\n');
}

test("the usual tool call starts no Ralph, and anything doubtful does", async ({ project }) => {
  const p = project();
  const claude = await looping(p);
  standInForRalph(p);
  const [record, transcript] = [recordOf(claude), claude.transcript].map((file) => readFileSync(file, "utf8"));
  const subagents = join(p.home, claude.id, "subagents");
  const append = (text) => appendFileSync(claude.transcript, text);
  const rewrite = (from, to) => writeFileSync(recordOf(claude), record.replace(from, to));
  const spend = (tokens, file) => claude.request({ type: "text", text: "Hm." }, { tokens, file });

  const changes = [
    ["nothing", false, () => {}],
    ["a subagent's small request", false, () => spend(1000, join(subagents, "workflows/w1/agent-1.jsonl"))],
    ["usage that is only quoted", false, () => claude.request({ type: "text", text: '"input_tokens":99999999 é' })],
    ["a value that looks like a key", false, () => append('{"input_tokens":1,"madeBy":"model","type":"assistant"}\n')],
    ["a subagent's dear request", true, () => spend(9e6, join(subagents, "workflows/w1/agent-1.jsonl"))],
    ["a dear request beside a negative count", true, () => append('{"input_tokens":-9e9,"output_tokens":3e6}\n')],
    ["a model with no known rate", true, () => append(transcript.replace("sonnet", "opus"))],
    ["a name that is not plain", true, () => spend(1, join(subagents, "a;>ran;.jsonl"))],
    ["much new text", true, () => append(`"${"a".repeat(1e6)}"\n`)],
    ["a transcript that has shrunk", true, () => writeFileSync(claude.transcript, "")],
    ["a rewritten transcript", true, () => writeFileSync(claude.transcript, `${CANCEL}${transcript}`)],
    ["the record of release 0.1.0", true, () => rewrite(/.*/s, "")],
    ["a later release's record", true, () => rewrite("headroom 1", "headroom 2")],
    ["half a record", true, () => rewrite(/tokens .*/s, "")],
    ["another process's record", true, () => rewrite(/^\d+$/m, "1")],
  ];
  for (const [name, startsRalph, change] of changes) {
    rmSync(subagents, { recursive: true, force: true });
    writeFileSync(claude.transcript, transcript);
    writeFileSync(recordOf(claude), record);
    change();
    const { code, answer, told } = await claude.fire("PreToolUse", { tool_name: "Bash" });
    expect([name, code, told, "parent" in answer]).toEqual([name, 0, "", startsRalph]);
  }

  writeFileSync(recordOf(claude), record);
  const moved = await claude.fire("PreToolUse", { transcript_path: join(p.home, "moved.jsonl") });
  expect(moved.answer).toHaveProperty("parent");
  expect(p.sh('find "$HOME" . -name "ran*"')).toBe("");
});

test("an event reaches Ralph unchanged, with Claude Code as its parent, and runs nothing", async ({ project }) => {
  const p = project();
  const claude = await looping(p);
  standInForRalph(p);
  const everyByte = String.fromCodePoint(...Array.from({ length: 0x500 }, (_, at) => at));
  const content = `$(touch ran) \`touch ran\` $HOME \\\nEVENT\n%s 長い ${everyByte}`.repeat(100);
  const tool_input = { file_path: "for-agent/a", content };
  expect((await claude.fire("PreToolUse", { tool_input })).answer).toEqual({ parent: claude.process.pid });
  expect([JSON.parse(p.noted("event")).tool_input, p.has("ran")]).toEqual([tool_input, false]);
});

test.for([
  ["ralph cancel", "", (_, p) => p.ralph("cancel"), "Stopped by ralph cancel"],
  ["a queued /cancel-ralph", "", (claude) => appendFileSync(claude.transcript, CANCEL), "Stopped by /cancel-ralph"],
  ["the last token", "--max-tokens 3000", (claude) => ls(claude), "3,000"],
  ["the default cap", "", (claude) => claude.request({ type: "tool_use" }, { tokens: 9e6 }), "cost cap of $50"],
])("after there was headroom, %s stops Claude at its next tool call", async ([, flags, act, reason], { project }) => {
  const p = project();
  const claude = await looping(p, flags);
  await act(claude, p);
  expect((await ls(claude)).answer).toMatchObject({ continue: false, stopReason: expect.stringContaining(reason) });
});

test("the headroom ends no later than the time limit, and with its iteration", async ({ project }) => {
  const p = project();
  const claude = await looping(p, "--max-time 1h");
  const record = readFileSync(recordOf(claude), "utf8");
  const secondsLeft = Number(/^deadline (\d+)$/m.exec(record)[1]) - p.events()[0].at / 1000;
  expect(secondsLeft).toBeLessThanOrEqual(3600);
  expect(secondsLeft).toBeGreaterThan(3598);

  const startsRalph = async () => "parent" in (await ls(claude)).answer;
  const ralph = readFileSync(join(p.bin, "ralph"));
  standInForRalph(p);
  writeFileSync(recordOf(claude), record.replace(/^deadline \d+$/m, `deadline ${Math.floor(Date.now() / 1000)}`));
  expect(await startsRalph()).toBe(true);

  writeFileSync(join(p.bin, "ralph"), ralph);
  p.write({ work: "1" });
  expect((await claude.stop("More.")).prompt).toContain("iteration 2");
  standInForRalph(p);
  writeFileSync(recordOf(claude), record);
  expect(await startsRalph()).toBe(true);
});
