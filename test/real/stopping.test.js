import { join } from "node:path";
import { bash, calls, fail, write } from "./model-api.js";
import { expect, TASK_DONE, taskList, test } from "./support.js";

const work = (p) => [write(join(p.dir, "work.txt"), "done\n"), TASK_DONE];

test("a cost cap stops an agent that would go on for ever", async ({ project, withClaude }) => {
  const p = project({ "TASKS.md": taskList(1) });
  const api = await withClaude(p, ({ turn }) => write(join(p.dir, `${turn}.txt`), "more\n"));
  expect(await p.ralph("run", "--model", "claude-sonnet-4-5", "--max-cost", "0.01")).toExit(3);
  // Each request costs $0.0039225.
  expect(api.requests).toHaveLength(3);
  expect(await p.status()).toMatchObject({ outcome: "budget", costUsd: expect.closeTo(0.0117675, 8) });
});

test("a rejected key ends the run before the CLI's own retries do, and the fix exists", async ({
  project,
  withClaude,
}) => {
  const p = project({ "TASKS.md": taskList(1) });
  const api = await withClaude(p, () => fail(401, "authentication_error", "invalid x-api-key"));
  const run = await p.ralph("run");
  expect(run).toExit(6);
  // Left alone, the CLI makes 11.
  expect(api.requests.length).toBeLessThan(8);
  expect(api.requests.at(-1).call).toBe(1);
  const [, fix] = /log in with `(.+?)`/.exec(run.stdout);
  expect(p.sh(`${fix} --help`)).toContain(`Usage: ${fix}`);
});

test("with no login at all, the run ends with no request", async ({ project, withClaude }) => {
  const p = project({ "TASKS.md": taskList(1) });
  const api = await withClaude(p, calls());
  delete p.env.ANTHROPIC_API_KEY;
  const run = await p.ralph("run");
  expect(run).toExit(6);
  expect(run.stdout).toContain("Not logged in");
  expect(api.requests).toEqual([]);
});

test.for([
  [404, "not_found_error", "model: no-such-model", "with --model"],
  [400, "invalid_request_error", "This gateway does not take that field.", "does not take that field"],
  [400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API.", "add credit"],
])(
  "a lasting %i ends the run after one call: %s, %s",
  async ([status, type, message, said], { project, withClaude }) => {
    const p = project({ "TASKS.md": taskList(1) });
    const api = await withClaude(p, () => fail(status, type, message));
    const run = await p.ralph("run", "--model", "no-such-model");
    expect(run).toExit(6);
    expect(run.stdout).toContain(said);
    expect(api.requests.at(-1).call).toBe(1);
  },
);

test("a 400 in the middle of a conversation is cured by a new one", async ({ project, withClaude }) => {
  const p = project({ "TASKS.md": taskList(1) });
  await withClaude(p, calls([bash("ls"), fail(400, "invalid_request_error", "Could not process image")], work(p)));
  expect(await p.ralph("run")).toExit(0);
  expect(await p.status()).toMatchObject({ iterations: 1 });
});
