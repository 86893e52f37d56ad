// Prints the tables that bench/README.md has under "Beside other runners", for the parts that its arguments name.
import { cpus } from "node:os";
import { endings, losses, outages, stops } from "./behaviour.js";
import { costs } from "./cost.js";
import { RUNNERS, WITH_APPROVAL } from "./runners.js";
import { Trial } from "./trial.js";

const PARTS = {
  behaviour: [
    { heading: "The agent", rows: endings, runners: WITH_APPROVAL },
    { heading: "The API is overloaded", rows: outages },
    { heading: "The agent fixes the bug, and", rows: losses },
    { heading: "Alive after", rows: stops },
  ],
  cost: [{ heading: "Cost", rows: costs }],
};

const row = (cells) => `| ${cells.join(" | ")} |`;

async function table({ heading, rows, runners = RUNNERS }) {
  const lines = [row([heading, ...runners.map(({ name }) => name)]), `|${"---|".repeat(runners.length + 1)}`];
  for await (const cells of rows(runners)) lines.push(row(cells));
  return lines.join("\n");
}

const versions = [];
for (const runner of RUNNERS) {
  const { output } = await Trial.of(runner, {}, (trial) => trial.run(runner.version));
  versions.push(`${runner.name} ${output.match(/\d+\.\d+\.\d+/)[0]}`);
}
console.log(`${versions.join(", ")}; Node ${process.versions.node}; ${cpus().length} cores of ${cpus()[0].model}.`);

// Much of a part's time is waiting, so its tables are made at once.
for (const part of process.argv.slice(2)) {
  for (const text of await Promise.all(PARTS[part].map(table))) console.log(`\n${text}`);
}
