import { realpathSync } from "node:fs";
import { UsageError } from "../../core/errors.ts";
import { refuseTypedAddress } from "../../core/notify-targets.ts";
import { parseChoices } from "../../engine/settings/choices.ts";
import { ALL_OPTIONS, OPTIONS } from "../../engine/settings/options.ts";
import { findRun, type StoredRun } from "../../store/runs.ts";
import { findRoot } from "../../system/git/repository.ts";
import { projectFolder, ralphHome } from "../../system/home.ts";
import { describeStatus } from "../../ui/text/status.ts";
import { printJson } from "../../ui/text/terminal.ts";
import { parseArguments } from "../plugin/arguments.ts";
import type { Hook } from "../plugin/hook.ts";
import { type Answer, answers } from "../plugin/protocol.ts";
import { resumeLoop, runFresh, startLoop, startRunner } from "../plugin/start.ts";
import { cancelRun } from "./cancel.ts";

const HELP = `Ralph repeats a prompt until Claude gives the completion promise and your checks pass.

  /ralph-loop PROMPT [FLAGS]   start a loop in this session, whose context grows
  /ralph-loop --fresh ...      run it in the background, with an empty context each iteration
  /ralph-status                show how the run stands
  /cancel-ralph                stop it; so does Esc
  /ralph-resume [LIMITS]       go on with a run that has stopped

  --completion-promise TEXT    what Claude says when all is done (default: COMPLETE)
  --check "CMD"                a command that must pass (default: detected)
  --tasks FILE                 a task list, for one task an iteration
  --max-iterations N, --max-cost USD, --max-time T   (default: ${OPTIONS["max-iterations"].default}, 50, ${OPTIONS["max-time"].default})

\`ralph run --help\` has the other flags. In a terminal, \`ralph logs\`, \`ralph diff\` and \`ralph rollback\` work on the run.

  /ralph-loop "Build a hello world API" --completion-promise DONE --max-iterations 10`;

/** Answers one of the plugin's commands. Only a command that starts an iteration reaches the model. */
export async function onCommand(hook: Hook, isRunner: boolean): Promise<Answer> {
  switch (hook.event.command_name.replace(/^ralph-loop:/, "")) {
    case "ralph-loop":
      return loop(hook, isRunner);
    case "ralph-resume":
      return resume(hook);
    case "cancel-ralph":
      return answers.reply(await cancelRun(await latestRun(hook)));
    case "ralph-status":
      return answers.reply(describeStatus(await latestRun(hook), Date.now()));
    default:
      return answers.reply([HELP]);
  }
}

async function loop(hook: Hook, isRunner: boolean): Promise<Answer> {
  const typed = parseArguments(hook.event.command_args, { ...OPTIONS, fresh: {}, help: {} });
  if (typed.flags.help || typed.prompt === "-h") return answers.reply([HELP]);
  const flags = parseChoices(typed.flags);
  if (flags["hidden-check"]) {
    throw new UsageError(
      "A check that is typed into Claude's own conversation is not hidden.",
      "Give --hidden-check to `ralph run` in a terminal, or use --check.",
    );
  }
  refuseTypedAddress(flags.notify);
  if (typed.prompt !== null && flags["prompt-file"])
    throw new UsageError("There is both a prompt and --prompt-file.", "Leave one of them out.");
  const request = { ...(await findFolders(hook)), promptText: typed.prompt, flags };
  if (!typed.flags.fresh) return startLoop(hook, request);
  return isRunner ? runFresh(hook, request, printJson) : startRunner(hook);
}

async function resume(hook: Hook): Promise<Answer> {
  const specs = ALL_OPTIONS.filter(({ fixed }) => !fixed).map((row) => [row.name, row]);
  const { prompt: runId, flags } = parseArguments(hook.event.command_args, Object.fromEntries(specs));
  return resumeLoop(hook, await latestRun(hook, runId ?? undefined), parseChoices(flags));
}

async function latestRun(hook: Hook, runId?: string): Promise<StoredRun> {
  return findRun(projectFolder(ralphHome(hook.host.env), (await findFolders(hook)).root), runId);
}

/** `cwd` is the folder that Claude Code was started in, unless Claude has since moved to another work tree. */
async function findFolders({ event, host }: Hook): Promise<{ root: string; cwd: string }> {
  const root = await findRoot(event.cwd, host.env);
  const opened = process.env.CLAUDE_PROJECT_DIR ?? event.cwd;
  const isSameTree = opened === event.cwd || (await findRoot(opened, host.env).catch(() => null)) === root;
  return { root, cwd: realpathSync(isSameTree ? opened : event.cwd) };
}
