import { taskFileContract } from "./contract.js";
import { taskFolderContract } from "./folder-contract.js";

const lines = (...all) => `${all.flat().filter(Boolean).join("\n")}\n`;
const waitsFor = ({ after = [] }, seeds) => after.map((at) => seeds[at].title);

taskFileContract("Markdown", {
  file: "TASKS.md",
  render: (seeds) =>
    lines(
      "## Work",
      ...seeds.map((seed) => [
        `- [${seed.done ? "x" : " "}] ${seed.title}`,
        seed.body && `  ${seed.body}`,
        ...waitsFor(seed, seeds).map((title) => `  - depends: ${title}`),
      ]),
    ),
});

/** An id goes with a title, so that it stays when other tasks are deleted. */
const idOf = ({ title }, at) => ({ Sand: "US-1", Paint: "US-2", Wax: "US-3", Mow: "US-mow" })[title] ?? `US-${at + 10}`;

taskFileContract("prd.json", {
  file: "prd.json",
  render(seeds) {
    const userStories = seeds.map((seed, at) => ({
      id: idOf(seed, at),
      title: seed.title,
      acceptanceCriteria: seed.body ? [seed.body] : [],
      priority: 1,
      passes: seed.done ?? false,
      dependsOn: seed.after?.map((other) => idOf(seeds[other], other)),
      metadata: { passes: false, size: 1 },
    }));
    return `${JSON.stringify({ project: "Shed", userStories, branchName: "ralph/shed" }, null, 2)}\n`;
  },
});

taskFileContract("JSON on one line", {
  file: "tasks.json",
  render: (seeds) =>
    JSON.stringify(
      seeds.map((seed) => ({
        title: seed.title,
        description: seed.body,
        depends: waitsFor(seed, seeds),
        completed: seed.done ?? false,
      })),
    ),
});

const yaml = (indent, mark) => (seeds) =>
  lines(
    "tasks: # in order",
    ...seeds.map((seed) =>
      [
        `- title: ${/^[\w ]+$/.test(seed.title) ? seed.title : JSON.stringify(seed.title)}`,
        `  ${mark(seed.done)}`,
        ...(seed.body ? ["  description: |", `    ${seed.body}`] : []),
        ...(seed.after?.length ? [`  depends_on: [${waitsFor(seed, seeds).join(", ")}]`] : []),
      ].map((line) => indent + line),
    ),
    "owner: me",
  );

taskFileContract("ralphy's YAML", {
  file: "tasks.yaml",
  render: yaml("  ", (done) => `completed: ${done ?? false} # yet?`),
});
taskFileContract("YAML with status words", {
  file: "todo.yml",
  render: yaml("", (done) => `status: ${done ? "done" : "pending"}`),
});

/** The tools below share the readers above, so a shorter chain shows as much. */
const chain = 300;
const quoted = (title) => (/^[\w ]+$/.test(title) ? title : JSON.stringify(title));
const numberOf = ({ title }, at) => ({ Sand: 1, Paint: 2, Wax: 3, Mow: 4 })[title] ?? at + 10;
const numbersOf = ({ after = [] }, seeds) => after.map((at) => numberOf(seeds[at], at));

taskFileContract("Task Master", {
  file: "tasks.json",
  chain,
  render(seeds) {
    const tasks = seeds.map((seed, at) => ({
      id: numberOf(seed, at),
      title: seed.title,
      details: seed.body,
      status: seed.done ? "done" : "pending",
      dependencies: numbersOf(seed, seeds),
    }));
    const spike = { tasks: [{ id: 1, title: "Knock it down", status: "pending" }] };
    return `${JSON.stringify({ spike, master: { tasks, metadata: {} } }, null, 2)}\n`;
  },
});

taskFileContract("Kiro", {
  file: ".kiro/specs/shed/tasks.md",
  chain,
  render: (seeds) =>
    lines(
      "# Implementation Plan",
      ...seeds.map((seed, at) => [
        `- [${seed.done ? "x" : " "}] ${numberOf(seed, at)}. ${seed.title}`,
        seed.body && `  - ${seed.body}`,
        ...numbersOf(seed, seeds).map((number) => `  - depends: ${number}`),
      ]),
    ),
});

taskFileContract("Cursor", {
  file: "shed.plan.md",
  chain,
  render: (seeds) =>
    lines(
      "---",
      "overview: First: the shed",
      "todos:",
      ...seeds.map((seed, at) => [
        `  - id: step-${numberOf(seed, at)}`,
        `    content: ${quoted(seed.title)}`,
        `    status: ${seed.done ? "completed" : "pending"}`,
        seed.body && `    notes: ${seed.body}`,
        seed.after?.length && `    dependencies: [${numbersOf(seed, seeds).map((number) => `step-${number}`)}]`,
      ]),
      "isProject: false",
      "---",
      "# The shed",
      "- [x] Buy brushes",
    ),
});

taskFileContract("beads", {
  file: "issues.jsonl",
  chain,
  render: (seeds) =>
    lines(
      seeds.map((seed, at) =>
        JSON.stringify({
          id: `shed-${numberOf(seed, at)}`,
          title: seed.title,
          description: seed.body,
          status: seed.done ? "closed" : "open",
          priority: 2,
          dependencies: numbersOf(seed, seeds).map((number) => ({ depends_on_id: `shed-${number}`, type: "blocks" })),
        }),
      ),
    ),
});

taskFileContract("BMAD", {
  file: "sprint-status.yaml",
  hasOnlyTitles: true,
  render: (seeds) =>
    lines(
      "story_location: {project-root}/stories",
      "development_status:",
      seeds.map((seed, at) => {
        const key = `1-${numberOf(seed, at)}-${seed.title}`;
        return `  ${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)}: ${seed.done ? "done" : "ready-for-dev"}`;
      }),
      "  epic-1-retrospective: optional",
    ),
});

taskFolderContract("Backlog.md", (seeds) =>
  Object.fromEntries(
    seeds.map((seed, at) => [
      `task-${numberOf(seed, at)} - Step.md`,
      lines(
        "---",
        `id: TASK-${numberOf(seed, at)}`,
        `title: ${quoted(seed.title)}`,
        `status: ${seed.done ? "Done" : "To Do"}`,
        "assignee: @me",
        seed.after?.length ? "dependencies:" : "dependencies: []",
        numbersOf(seed, seeds).map((number) => `  - task-${number}`),
        "---",
        seed.body,
        "- [ ] #1 It looks right",
      ),
    ]),
  ),
);
