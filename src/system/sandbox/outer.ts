// Runs one job in the sandbox. The library keeps global state, takes over signals and starts bridges, so it gets a
// process of its own, which carries the command's mark and ends with it.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { shellQuote } from "../../core/text.ts";
import { isWithin } from "../files/paths.ts";
import { CANNOT_RUN, exitCodeOf, INTERRUPT_FD, type Job, receiveJob } from "./job.ts";
import { pathsWith, type Rule, ruleAbove } from "./rules.ts";

async function wrap({ hosts, rules, folder, temporary }: Job): Promise<string> {
  // The library puts placeholders for dotfiles in the working folder, if that is writable. Git would trip over them.
  process.chdir(folder);
  Object.assign(process.env, { TMPDIR: folder, CLAUDE_CODE_TMPDIR: temporary });
  const { SandboxManager, getDefaultWritePaths } = await import("@anthropic-ai/sandbox-runtime");

  // A warning means that Unix sockets, such as Docker's, would stay open.
  const { errors, warnings } = SandboxManager.checkDependencies();
  if (errors.length + warnings.length > 0) throw new Error([...errors, ...warnings].join(", "));

  const writable = pathsWith("write", rules);
  // The library would mount such a folder read-only over the writable one in it.
  const holdsWritable = ({ path, access }: Rule): boolean =>
    access === "read" && writable.some((each) => isWithin(each, [path]));
  const mountable = rules.filter((rule) => !holdsWritable(rule));
  const otherWritable = getDefaultWritePaths().filter(
    (path) => !path.startsWith("/dev/") && existsSync(path) && !writable.some((own) => isWithin(own, [path])),
  );
  await SandboxManager.initialize({
    network: { allowedDomains: hosts, deniedDomains: [], allowLocalBinding: true },
    filesystem: {
      allowWrite: writable,
      denyWrite: [...exceptionsTo("write", rules), ...otherWritable],
      denyRead: pathsWith("hide", rules),
      allowRead: exceptionsTo("hide", mountable),
    },
    mandatoryDenySearchDepth: 1,
  });
  const inner = [process.execPath, fileURLToPath(new URL("sandbox-inner.js", import.meta.url))];
  return SandboxManager.wrapWithSandbox(`exec ${inner.map(shellQuote).join(" ")}`);
}

/** The library lets a denial of writing win at any depth, so it is told of a path only where that changes something. */
function exceptionsTo(access: Rule["access"], rules: Rule[]): string[] {
  const opposite = (rule: Rule): boolean => rule.access !== access && ruleAbove(rule.path, rules)?.access === access;
  return rules.filter(opposite).map(({ path }) => path);
}

try {
  const job = receiveJob();
  const wrapped = await wrap(job);
  // If bubblewrap dies, all inside it is killed. So it ignores SIGTERM, which gives the command its time to stop.
  const child = spawn("/bin/sh", ["-c", `trap '' TERM; exec ${wrapped}`], {
    cwd: job.cwd,
    stdio: ["inherit", "inherit", "inherit", "pipe"],
  });
  const interrupts = (child.stdio[INTERRUPT_FD] as Writable).on("error", () => {});
  // The library's handlers would take the network from an agent that is winding down.
  process.removeAllListeners("SIGINT").on("SIGINT", () => interrupts.write("\n"));
  process.removeAllListeners("SIGTERM").on("SIGTERM", () => {});
  process.exit(await exitCodeOf(child));
} catch (error) {
  console.error(`The sandbox cannot start: ${(error as Error).message}`);
  process.exit(CANNOT_RUN);
}
