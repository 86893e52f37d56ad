import { expect, test } from "../support/test.js";

const YAML = `tasks:
  - title: Paint
    completed: true
    subtasks:
      - { title: Walls, completed: no }
      - title: Doors
        status: pending
      - { title: Roof, status: cancelled }
`;

test.concurrent("a task with open subtasks is run, and they are ticked with it", async ({ project }) => {
  const sandpit = project({ "tasks.yaml": YAML }).agent("work; claim");
  expect(await sandpit.run("--tasks", "tasks.yaml")).toExit(0);
  expect(sandpit.calls()).toBe(1);
  expect(sandpit.git("show", "HEAD:tasks.yaml")).toBe(YAML.replace("no }", "yes }").replace("pending", "done").trim());
});

test.concurrent("a person's switch stands, and an agent's is undone", async ({ project }) => {
  const prd = (passes) => `[{"id":"A","title":"a","passes":${passes}},
{"id":"B","title":"b","passes":${passes},"skipped":false},
{"id":"C","title":"c","passes":false,"blocked":true}]`;
  const sandpit = project({ "prd.json": prd(false) });
  sandpit.agent(
    `[ $CALL = 1 ] && sed -i.old 's/"skipped":false/"skipped":true/' prd.json && rm prd.json.old; work; claim`,
  );
  expect(await sandpit.run()).toExit(5);
  expect(sandpit.git("show", "HEAD:prd.json")).toBe(prd(true));
});
