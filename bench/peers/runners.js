// Each runner, set up as its own docs advise. `setUp` writes its files, and returns the command that starts its loop.
// A trial that `isTimed` leaves out Ralph's proof and ralph-tui's delay. Any other has each runner's defaults.
import { join } from "node:path";
import { installRalph } from "../../test/plugin/support.js";
import { RALPH } from "../../test/support/sandpit.js";
import { bytesIn, bytesWithDependencies } from "./size.js";

const here = (path) => join(import.meta.dirname, path);
const [RALPHY, RALPH_TUI] = ["ralphy", "ralph-tui"].map((name) => here(`node_modules/.bin/${name}`));
/** The `bun` package's install script would only move this file. */
export const BUN = here(`node_modules/@oven/bun-linux-${process.arch.replace("arm64", "aarch64")}/bin/bun`);

const boxes = (tasks) => `## Tasks\n\n${tasks.map((title) => `- [ ] ${title}\n`).join("")}`;
const ticksIn = (file) => (pit) => pit.read(file).match(/^- \[x\]/gm)?.length ?? 0;

/** `review` is what the agent answers when Ralph asks it for a review. */
const ralph = (name, review) => ({
  name,
  version: ["node", RALPH, "--version"],
  setUp(pit, { tasks, check, limit, isTimed }) {
    pit.write({ "TASKS.md": boxes(tasks) });
    pit.env.REVIEW = review;
    installRalph(pit);
    const flags = isTimed ? ["--proof", "off"] : [];
    return ["node", RALPH, "run", "--check", check, "--max-iterations", `${limit}`, ...flags];
  },
  ticked: ticksIn("TASKS.md"),
  recovery: (output) => /ralph recover [^\s`]+/.exec(output)?.[0],
  bytes: () => bytesIn(here("../.."), ["dist", "docs", "README.md", "LICENSE", "package.json"]),
});

const bash = {
  name: "bash",
  version: ["bash", "--version"],
  setUp(pit, { tasks, check, limit }) {
    pit.write({ "TASKS.md": boxes(tasks) });
    return [here("loop.sh"), check, `${limit}`];
  },
  ticked: ticksIn("TASKS.md"),
  bytes: () => bytesIn(here("."), ["loop.sh"]),
};

const ralphy = {
  name: "ralphy-cli",
  version: [RALPHY, "--version"],
  setUp(pit, { tasks, limit }) {
    pit.write({ "PRD.md": boxes(tasks) });
    pit.sh(`"${RALPHY}" --init`);
    if (!/test: "npm test"/.test(pit.read(".ralphy/config.yaml"))) throw new Error("ralphy found no test command.");
    return [RALPHY, "--prd", "PRD.md", "--max-iterations", `${limit}`];
  },
  ticked: ticksIn("PRD.md"),
  bytes: () => bytesWithDependencies("ralphy-cli"),
};

const ralphTui = {
  name: "ralph-tui",
  version: [RALPH_TUI, "--version"],
  setUp(pit, { tasks, check, limit, isTimed }) {
    const userStories = tasks.map((title, at) => ({
      id: `US-${at + 1}`,
      title,
      acceptanceCriteria: [`${check} passes`],
      priority: 1,
      passes: false,
    }));
    pit.write({
      "prd.json": JSON.stringify({ name: "Sum", userStories }, null, 2),
      // What its setup wizard writes.
      ".ralph-tui/config.toml": 'configVersion = "2.1"\ntracker = "json"\nagent = "claude"\nautoCommit = true\n',
    });
    const flags = isTimed ? ["--delay", "0"] : [];
    return [RALPH_TUI, "run", "--prd", "prd.json", "--headless", "--iterations", `${limit}`, ...flags];
  },
  ticked: (pit) => JSON.parse(pit.read("prd.json")).userStories.filter(({ passes }) => passes).length,
  bytes: () => bytesWithDependencies("ralph-tui"),
};

export const RUNNERS = [ralph("Ralph", "I have looked at the change."), bash, ralphy, ralphTui];
/** No script can stand in for a reviewer's judgement, so claims meet both a reviewer with no verdict and a credulous one. */
export const WITH_APPROVAL = RUNNERS.toSpliced(1, 0, ralph("Ralph, reviewer approves all", "APPROVE"));
