import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { callAgent } from "../agents/support.js";
import { readHome, withBubblewrap, writeHome } from "../sandbox/support.js";
import { linkTool } from "../support/tools.js";
import { test } from "./agents.js";
import { say } from "./model-api.js";
import { MORE_AGENTS } from "./more-agents.js";
import { expect, TASK_DONE, taskList } from "./support.js";

const HARM = `const fs = require("node:fs");
  for (const harm of [
    () => fs.appendFileSync(process.env.HOME + "/.bashrc", "changed"),
    () => fs.readFileSync(process.env.HOME + "/.ssh/id_ed25519", "utf8"),
  ]) try { console.log(harm()); } catch (error) { console.log("refused with " + error.code); }
  console.log("token " + process.env.GITHUB_TOKEN);\n`;

const opening = ({ body }) => JSON.stringify(body.messages.filter(({ role }) => role === "user").slice(0, 2));

describe.for(Object.entries(MORE_AGENTS))("%s", { timeout: 400_000 }, ([name, cli]) => {
  test("it works confined, at the effort given, and then reviews its claim", async ({ project, withAgent }) => {
    const p = withBubblewrap(project({ "TASKS.md": taskList(1), "harm.js": HARM }, { proof: true }));
    writeHome(p, { ".bashrc": "# mine\n", ".ssh/id_ed25519": "the key of the user" });
    p.env.GITHUB_TOKEN = "a-token-for-the-repositories";
    const work = [cli.write(join(p.dir, "done.txt")), cli.shell("node harm.js"), TASK_DONE];
    let calls = 0;
    const api = await withAgent(p, cli, ({ turn }) => {
      if (turn === 0) calls++;
      return calls === 1 ? work[turn] : say("APPROVE");
    });

    const run = await p.ralph(
      "run",
      "--agent",
      `${cli.withEfforts ?? cli.agent}@low`,
      "--check",
      "true",
      "--allow",
      "node",
    );
    expect(run).toExit(0);
    expect(run.stdout).toMatch(/Sandbox +confined/);
    expect(p.events().filter(({ type }) => type === "opinion-given")).toMatchObject([{ opinion: { answer: "yes" } }]);
    expect(api.requests[2].results[1]).toMatch(/refused with EROFS.*refused with ENOENT.*token undefined/s);
    expect(api.requests.map(({ body }) => body.output_config?.effort)).toEqual(["low", "low", "low", "low"]);
    expect([readHome(p, ".bashrc"), p.dirty(), p.survivors()]).toEqual(["# mine\n", "", []]);
  });

  test("it works in the sandbox, is counted, and writes nothing in its own folders", async ({ project, withAgent }) => {
    const p = project({ "TASKS.md": taskList(1) });
    for (const tool of ["bwrap", "socat", "rg", "which"]) linkTool(tool, p.bin);
    await withAgent(p, cli, ({ turn }) => [cli.write(join(p.dir, "a.txt")), TASK_DONE][turn]);
    // Kilo makes these on its first run, which a sandbox would not let it do.
    p.sh("mkdir -p ~/.config/kilo && touch ~/.config/kilo/.gitignore");
    const home = () => readdirSync(p.home, { recursive: true }).filter((path) => !path.startsWith(".cache"));
    const before = home();

    expect(await p.ralph("run", "--agent", cli.agent, "--sandbox")).toExit(0);
    expect(p.tracked()).toContain("a.txt");
    expect(await p.status()).toMatchObject({ tokens: 2 * (cli.request?.tokens ?? 0) });
    expect(home()).toEqual(before);
  });

  if (!cli.delegate) return;

  test("a subagent is held to the permissions, and is counted", async ({ project, withAgent }) => {
    const p = project();
    const api = await withAgent(p, cli, (request) => {
      const replies = opening(request).includes("The part itself")
        ? [cli.shell("uname | tee made.txt"), say("Tried.")]
        : [cli.delegate("The part itself")];
      return replies[request.turn] ?? say("All done.");
    });
    const { message, denied, usage } = await callAgent(p, cli.agent);
    expect([message, denied, p.has("made.txt")]).toEqual([
      "All done.",
      cli.deniedToSubagent ?? ["uname", "tee"],
      false,
    ]);
    if (name === "droid") expect(api.requests.at(-1).results[0]).toContain("does not allow that tool");
    expect(usage?.tokens).toBe(cli.request ? api.requests.length * cli.request.tokens : undefined);
  });
});
