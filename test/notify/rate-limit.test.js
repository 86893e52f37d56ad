import { expect, taskList, test } from "./support.js";

const run = (project, hook) =>
  project({ "TASKS.md": taskList(1) })
    .agent("work; claim")
    .run("--notify", hook.address);
const tooMany = (response, wait) => response.writeHead(429, wait && { "retry-after": wait }).end();

test.for([
  ["in seconds", () => "2"],
  ["as a date", () => new Date(Date.now() + 2000).toUTCString()],
  ["with no time", () => undefined],
])("the last news is sent again after a 429 that asks for a wait %s", async ([, wait], { project, webhook }) => {
  const hook = await webhook((response) => (hook.requests.length === 1 ? tooMany(response, wait()) : response.end()));
  const result = await run(project, hook);
  expect(result).toExit(0);
  expect(hook.types()).toEqual(["run-ended", "run-ended"]);
  expect(result.stdout).not.toContain("Could not notify");
});

test.for([
  ["0.01", 4],
  ["3600", 1],
])("a webhook that always asks for %s s is given up after %i tries", async ([wait, tries], { project, webhook }) => {
  const hook = await webhook((response) => tooMany(response, wait));
  expect((await run(project, hook)).stdout).toContain("Could not notify a webhook: it answered 429.");
  expect(hook.requests).toHaveLength(tries);
});
