import { taskFileContract } from "./contract.js";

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
