// Stands in for an agent's CLI. It notes how it was started in `$OUT/started.json`, and plays `$OUT/steps.json`.
// Under the name `acp-agent`, or with an argument that asks for ACP, it first answers as an ACP agent does, up to the
// prompt. As `pi`, it takes the prompt from the first line of stdin.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const [out, program, ...args] = process.argv.slice(2);
const print = (line) => console.log(typeof line === "string" ? line : JSON.stringify(line));
const send = (message) => print({ jsonrpc: "2.0", ...message });
const speaksAcp = program === "acp-agent" || args.includes("--acp");
const lines = (speaksAcp || program === "pi") && createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const receive = async () => JSON.parse((await lines.next()).value);

const ANSWERS = {
  initialize: { protocolVersion: 1 },
  "session/new": { sessionId: "s", models: { currentModelId: "claude-sonnet-4-5" } },
};
let request = speaksAcp && (await receive());
for (; request && request.method !== "session/prompt"; request = await receive()) {
  appendFileSync(join(out, "requests"), `${JSON.stringify(request)}\n`);
  send({ id: request.id, result: ANSWERS[request.method] ?? {} });
}

const prompt = request ? request.params.prompt[0].text : lines ? (await receive()).message : await text(process.stdin);
const lent = args.filter((arg) => /\/settings-.*\.\w+$/.test(arg) && existsSync(arg));
const files = lent.map((path) => readFileSync(path, "utf8"));
writeFileSync(join(out, "started.json"), JSON.stringify({ prompt, args, files, env: process.env }));

for (const step of JSON.parse(readFileSync(join(out, "steps.json"), "utf8"))) {
  if ("out" in step) print(step.out);
  if (step.err) console.error(step.err);
  if (step.file) {
    mkdirSync(dirname(step.file), { recursive: true });
    appendFileSync(step.file, step.content);
  }
  if (step.update) send({ method: "session/update", params: { sessionId: "s", update: step.update } });
  if (step.answer) send({ id: request.id, ...step.answer });
  if (step.hear) {
    request = await receive();
    appendFileSync(join(out, "heard"), `${JSON.stringify(request)}\n`);
  }
  if (step.ask) {
    const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
    send({ id: "ask", method: "session/request_permission", params: { sessionId: "s", toolCall: step.ask, options } });
    appendFileSync(join(out, "answers"), `${(await receive()).result.outcome.optionId}\n`);
  }
  if (step.hang) await new Promise((resolve) => setTimeout(resolve, 600_000));
  if (step.exit) process.exitCode = step.exit;
}
process.stdin.destroy();
