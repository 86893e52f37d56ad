import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { updateFile } from "../../system/files/record.ts";
import { readTextFile } from "../../system/files/text-file.ts";
import type { Run } from "../context.ts";
import type { Brief } from "../prompt/section.ts";
import { findSignsFile } from "../settings/input.ts";

export const FOR_AGENT = "for-agent";

/** Agents get copies here, so that they need not be let into the folder that holds the journal. */
export function readableFolder(run: Run): string {
  const folder = join(run.own, FOR_AGENT);
  mkdirSync(folder, { recursive: true });
  return folder;
}

export function usersTexts(run: Run): Brief["texts"] {
  const { cwd, promptText, promptFile, processFile, pullRequest } = run.state.input;
  // A stranger's branch is checked out in the user's folder, and its files could be links to anything of theirs.
  if (pullRequest?.isStrangers && !run.state.settings.worktree) return { prompt: null, process: null, signs: null };
  return {
    prompt: promptText ?? reread(run, promptFile, "prompt"),
    process: reread(run, processFile, "process"),
    signs: reread(run, findSignsFile(cwd), "signs"),
  };
}

/**
 * The file is read each time, from the user's own folder, so that a user can tune a running loop. If the file has gone,
 * its last text is used.
 */
function reread(run: Run, file: string | null, role: string): string | null {
  if (file === null) return null;
  const copy = join(run.folder, `last-${role}.md`);
  try {
    const text = readTextFile(resolve(run.state.input.cwd, file), file);
    updateFile(copy, text);
    return text;
  } catch (error) {
    if (!(error instanceof UsageError) || !existsSync(copy)) throw error;
    run.record({ type: "notice", text: `${error.message} Its last text is used.` });
    return readFileSync(copy, "utf8");
  }
}
