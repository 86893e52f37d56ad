import { readdirSync } from "node:fs";
import { join } from "node:path";
import { linkTool } from "../support/tools.js";
import { AGENTS, test } from "./agents.js";
import { expect, TASK_DONE, taskList } from "./support.js";

test.for(["codex", "gemini", "opencode"])(
  "%s works in the sandbox, is counted, and writes nothing in its own folders",
  { timeout: 400_000 },
  async (name, { project, withAgent }) => {
    const cli = AGENTS[name];
    const p = project({ "TASKS.md": taskList(1) });
    for (const tool of ["bwrap", "socat", "rg", "which"]) linkTool(tool, p.bin);
    const replies = [cli.write(join(p.dir, "a.txt")), cli.shell("git add -A && git commit -m Work"), TASK_DONE];
    await withAgent(p, cli, ({ turn }) => replies[turn]);
    // OpenCode makes these on its first run, which a sandbox would not let it do.
    p.sh("mkdir -p ~/.config/opencode && touch ~/.config/opencode/.gitignore");
    const home = () => readdirSync(p.home, { recursive: true }).filter((path) => !path.startsWith(".cache"));
    const before = home();

    expect(await p.ralph("run", "--agent", cli.agent, "--sandbox")).toExit(0);
    expect(p.subjects()).toContain("Work");
    const { tokens, costUsd } = cli.request;
    expect(await p.status()).toMatchObject({ tokens: 3 * tokens, costUsd: expect.closeTo(3 * costUsd, 8) });
    expect(home()).toEqual(before);
  },
);
