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
