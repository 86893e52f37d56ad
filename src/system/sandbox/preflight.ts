import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../../../package.json" with { type: "json" };
import { UsageError } from "../../core/errors.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { isWithin, realPath } from "../files/paths.ts";
import { Git } from "../git/git.ts";
import { gitFolders } from "../git/repository.ts";
import { ralphHome } from "../home.ts";
import { markEnvironment, newOwnerMark } from "../process/marks.ts";
import { openScratch } from "../process/scratch.ts";
import { endProcesses } from "../process/tree.ts";
import { addedPaths, cacheFolder } from "./policy.ts";
import { rulesFor } from "./rules.ts";
import { controlPaths, findLinks, launch, OUTER, refuseLinks } from "./strict.ts";

const LIBRARY = "@anthropic-ai/sandbox-runtime";
const INSTALL = `npm install -g ${LIBRARY}@${manifest.peerDependencies[LIBRARY]}`;
const TRIAL_TIMEOUT_MS = 60_000;

/** Refuses a sandbox that would not start, or not hold. It changes nothing in the project. */
export async function refuseBrokenSandbox(input: Input, settings: Settings, env: NodeJS.ProcessEnv): Promise<void> {
  const added = addedPaths(settings, input, env);
  const git = new Git(input.root, env);
  const folders = await gitFolders(git);
  refuseLinks(findLinks(input, folders, await controlPaths(git, folders, input)));

  const writable = [input.root, folders.common, cacheFolder(input.root, env), ...added];
  const pattern = [...writable, input.cwd, realPath(ralphHome(env))].find((path) => /[*?[\]]/.test(path));
  if (pattern)
    throw new UsageError(`The sandbox would take ${pattern} for a pattern.`, "Use a path without * ? [ or ].");

  const exposed = [process.execPath, OUTER, findLibrary()].find((path) => isWithin(path, writable));
  if (exposed) {
    throw new UsageError(
      `The agent could rewrite ${exposed}, which runs outside the sandbox.`,
      `Keep Node, Ralph and ${LIBRARY} out of the project and of --allow-write: install them globally.`,
    );
  }
  await tryToStart(input.cwd, settings.allowHosts, env);
}

function findLibrary(): string {
  try {
    return fileURLToPath(import.meta.resolve(LIBRARY));
  } catch {
    throw new UsageError(`--sandbox needs the package ${LIBRARY}.`, `Install it beside Ralph: \`${INSTALL}\`.`);
  }
}

async function tryToStart(cwd: string, hosts: string[], env: NodeJS.ProcessEnv): Promise<void> {
  const mark = newOwnerMark();
  const folder = openScratch(mark);
  const temporary = join(folder, "tmp");
  const argv = ["/bin/sh", "-c", ":"];
  const trial = launch({ argv, cwd, env: {}, hosts, rules: rulesFor("write", [temporary]), folder, temporary }, env);
  const { status, stderr } = spawnSync(process.execPath, trial.argv.slice(1), {
    env: markEnvironment({ ...env, ...trial.env }, mark),
    encoding: "utf8",
    timeout: TRIAL_TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  await endProcesses(mark);
  if (status === 0) return;
  throw new UsageError(
    `The strict sandbox cannot start: ${oneLine(stderr.replace("The sandbox cannot start: ", ""), 500) || "it gave no answer"}`,
    "On Linux it needs `apt-get install bubblewrap socat ripgrep`, and the right to make user namespaces.",
  );
}
