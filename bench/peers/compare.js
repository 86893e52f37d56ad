// Prints the tables that bench/README.md has under "Beside other runners", for the parts that its arguments name.
import { cpus } from "node:os";
import { endings, stops } from "./behaviour.js";
import { costs } from "./cost.js";
import { RUNNERS } from "./runners.js";
import { Trial } from "./trial.js";

const PARTS = {
  behaviour: { "The agent": endings, "Alive after": stops },
  cost: { Cost: costs },
};

const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

const versions = [];
for (const runner of RUNNERS) {
  const { output } = await Trial.of(runner, {}, (trial) => trial.run(runner.version));
  versions.push(`${runner.name} ${output.match(/\d+\.\d+\.\d+/)[0]}`);
}
console.log(`${versions.join(", ")}; Node ${process.versions.node}; ${cpus().length} cores of ${cpus()[0].model}.`);

for (const [heading, rows] of process.argv.slice(2).flatMap((part) => Object.entries(PARTS[part]))) {
  console.log();
  printRow([heading, ...RUNNERS.map(({ name }) => name)]);
  console.log(`|${"---|".repeat(RUNNERS.length + 1)}`);
  for await (const row of rows(RUNNERS)) printRow(row);
}
