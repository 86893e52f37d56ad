import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { MachineError, UsageError } from "../../core/errors.ts";
import { CONFIG_FILE } from "../../engine/settings/config-file.ts";
import { forOthers } from "../../services/public-text.ts";
import type { StoredRun } from "../../store/runs.ts";
import { journalFile } from "../../system/home.ts";
import { htmlOf } from "../../ui/report/html.tsx";
import { markdownOf, readChanges } from "../../ui/report/markdown.ts";
import { reportOf } from "../../ui/report/report.ts";
import { print } from "../../ui/text/terminal.ts";
import type { Invocation } from "./program.ts";
import { currentRun } from "./project.ts";

export default async function report({ args, flags }: Invocation): Promise<void> {
  const given = flags.out as string | undefined;
  const format = flags.format ?? (/\.(?:md|markdown)$/i.test(given ?? "") ? "md" : "html");
  if (format !== "html" && format !== "md") throw new UsageError(`--format cannot be "${format}".`, "Give html or md.");
  const run = await currentRun(args[0], { files: true });
  if (given !== undefined) refuseRunsFile(given, run);
  const text = format === "md" ? await markdown(run) : await htmlOf(run, Date.now());
  const out = given ?? (format === "md" ? "-" : defaultPath(run));
  if (out === "-") return void process.stdout.write(text);
  print([save(out, text)]);
  if (given === undefined && process.stdout.isTTY)
    print(["Open that in a browser. For a copy in this folder: ralph report --out report.html"], process.stderr);
}

export async function writeReport(run: StoredRun): Promise<string> {
  return save(defaultPath(run), await htmlOf(run, Date.now()));
}

/** The default path is outside the project, so that no iteration commits the report. */
function defaultPath({ folder }: StoredRun): string {
  return join(folder, "report.html");
}

function refuseRunsFile(out: string, { folder, state: { input } }: StoredRun): void {
  const { cwd, tasksFile, promptFile, signsFile, processFile, rulesFiles } = input;
  const own = [tasksFile, promptFile, signsFile, processFile, ...rulesFiles, CONFIG_FILE, journalFile(folder)];
  if (own.some((file) => file && identityOf(resolve(cwd, file)) === identityOf(resolve(out))))
    throw new UsageError(`${out} is a file of the run, and the report would replace it.`, "Give --out another name.");
}

/** Returns the same text for every path to a file, through links or in another case, even if it does not exist yet. */
function identityOf(path: string): string {
  if (!existsSync(path)) return join(identityOf(dirname(path)), basename(path));
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev}:${ino}`;
}

async function markdown(run: StoredRun): Promise<string> {
  const model = reportOf(run, Date.now());
  return markdownOf(model, await readChanges(run, model), (text) => forOthers(text, run.state, process.env));
}

function save(out: string, text: string): string {
  const path = resolve(out);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  } catch (error) {
    const cause = MachineError.describe(error);
    if (cause === null) throw error;
    throw new UsageError(`The report cannot be written: ${cause}`, "Give --out the name of a file that you can write.");
  }
}
