// A detected check whose tool is not installed says nothing about the work, and no agent should be paid to repair it.
import type { CheckResult, LeftOutCheck } from "../../core/checks.ts";
import { code } from "../../core/markdown.ts";
import { type Folder, liesUnder } from "../../core/stacks/stack.ts";
import { JUSTFILES } from "../../core/stacks/task-runners.ts";
import { leadingWords, simpleCommands } from "../../system/process/shell-syntax.ts";
import { which } from "../../system/process/which.ts";
import { outcomeOf } from "../checks/outcome.ts";
import { type DetectedCheck, inFolder } from "./detect.ts";

const EXIT_NOT_FOUND = 127;
const SHELL_WORDS =
  `cd export source . set test [ command exec eval time exit true false : echo printf pwd trap ulimit umask
  unset type hash shopt pushd read declare alias wait kill`.split(/\s+/);
const OR_NAME = "or name the checks with --check CMD.";

/** Finds what a check lacks without running anything, since the project's files may be an agent's. */
export function lacking(check: DetectedCheck, env: NodeJS.ProcessEnv): LeftOutCheck | null {
  const { command, stack, folder, isBasic } = check;
  if (isBasic) return null;
  const programs = simpleCommands(command).flatMap(({ text }) => leadingWords(text).slice(0, 1));
  const texts = [
    command,
    ...programs.flatMap((path) => (path.includes("/") ? folder.read(path.replace("./", "")) : [])),
  ];
  const isCalled = (name: string): boolean => texts.some((text) => text.includes(name));
  // The wrappers of Maven and Gradle prefer the Java in JAVA_HOME.
  const runtime = [stack?.runtime ?? []].flat().filter((name) => isCalled(name) && !(name === "java" && env.JAVA_HOME));
  const isDue = stack?.install?.isDue?.(folder, command);
  const missing = [...runtime, ...programs, ...(isDue ? [] : firstProgramOf(check))].find(
    (name) => !name.includes("/") && !SHELL_WORDS.includes(name) && !which(name, env),
  );
  if (missing) return { command, why: `${missing} is not installed`, fix: `Install ${missing}, ${OR_NAME}` };
  return isDue ? uninstalled(check) : null;
}

/** Returns the program that opens a check's script, if the script is sure to look for it on PATH and to need it. */
function firstProgramOf({ command, stack, folder, script = "" }: DetectedCheck): string[] {
  const runner = stack?.runner;
  if (runner !== "npm" && runner !== "just") return [];
  const [line = ""] = script.trim().split("\n");
  const [program = ""] = leadingWords(line.replace(/^@/, ""));
  const scripts = folder.scripts(runner);
  const provides = (each: Folder): boolean => each.has(`node_modules/.bin/${program}`, ".pnp.cjs");
  const mayBeFound =
    runner === "npm"
      ? scripts.has(`pre${command.split(" ").at(-1)}`) || provides(folder) || liesUnder(folder, provides)
      : // A recipe's text opens with the recipes that it needs, unless it needs none.
        !/^\s/.test(script) || /PATH|^set |^import|^\[/m.test(folder.read(...JUSTFILES));
  return mayBeFound || /PATH|\|\|/.test(line) || !/^\w[\w.+-]*$/.test(program) ? [] : [program];
}

/** Finds in a check's first result what `lacking` cannot see, such as a tool deep in a script. */
export function lackingByResult(result: CheckResult, check: DetectedCheck | undefined): LeftOutCheck | null {
  if (result.passed || check?.isBasic || (result.counts?.passed ?? 0) > 0) return null;
  if (check?.stack?.install?.sign?.test(result.excerpt)) return { ...uninstalled(check), wasTried: true };
  const outcome = outcomeOf(result);
  const notFound = result.exitCode === EXIT_NOT_FOUND && "a program that it runs is not installed";
  const why = outcome.kind === "cannot-run" ? `it says ${code(outcome.why)}` : notFound;
  return why ? { command: result.command, why, fix: `Install what it needs, ${OR_NAME}`, wasTried: true } : null;
}

function uninstalled({ command, stack, folder }: DetectedCheck): LeftOutCheck {
  const install = inFolder(folder.path, stack?.install?.command(folder) ?? "");
  return { command, why: "its dependencies are not installed", fix: `Run ${code(install)}, ${OR_NAME}` };
}
