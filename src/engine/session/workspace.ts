import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { createAgent } from "../../agents/agents.ts";
import type { Input } from "../../core/settings.ts";
import { Git } from "../../system/git/git.ts";
import { Snapshots, type SpecialPaths } from "../../system/git/snapshots/snapshots.ts";
import { LIST_BACKUP, ralphHome } from "../../system/home.ts";
import { listFilesOf } from "../../tasks/list-files.ts";
import type { TaskSource } from "../../tasks/source.ts";
import { openTaskSource } from "../../tasks/sources.ts";
import type { Run } from "../context.ts";
import { TaskList } from "../task-list.ts";
import { openSecretPolicy } from "../work/secret-policy.ts";
import { openSupervisor, type Runtime } from "./runtime.ts";
import type { Custom } from "./session.ts";

/** All the work trees of a run share these resources. */
export interface RunResources extends Runtime, Pick<Run, "sync"> {
  custom?: Custom | undefined;
}

interface WorkTree extends Pick<Run, "own" | "state" | "record" | "showProgress"> {
  root: string;
  /** Only a lane that has a repository of its own brings a `git`. */
  git?: Git;
  lane: number | null;
  /** The issues are null unless the run takes its tasks from a tracker. */
  issues: TaskSource | null;
}

/** Builds the `Run` for the steps in one work tree. The caller must still open its snapshots. */
export async function openWorkspace(resources: RunResources, workTree: WorkTree): Promise<Run> {
  const { root, own, lane } = workTree;
  const { input, origin } = workTree.state;
  const cwd = join(root, relative(input.root, input.cwd));
  const env = lane === null ? resources.env : { ...resources.env, RALPH_LANE: String(lane) };
  const programs = await openSupervisor({ ...resources, env }, workTree.state, { root, cwd, own });
  const source = input.tasksFile === null ? workTree.issues : openTaskSource(cwd, input.tasksFile, input.plan);
  const secrets = await openSecretPolicy(resources, workTree);
  return {
    get state() {
      return workTree.state;
    },
    agent: (choice) =>
      resources.custom?.agent?.(choice, workTree.state) ??
      createAgent({ ...workTree.state.settings, agent: choice }, env),
    cwd,
    folder: resources.folder,
    own,
    ...programs,
    snapshots: new Snapshots(
      workTree.git ?? new Git(root, resources.users.env),
      join(own, "git"),
      specialPaths(input, cwd, env),
      origin,
      resources.folder,
      secrets,
    ),
    taskList: new TaskList(source, workTree, join(own, LIST_BACKUP)),
    sync: resources.sync,
    cancel: resources.stop.cancel,
    record: workTree.record,
    showProgress: workTree.showProgress,
  };
}

/** `cwd` is the working folder in the work tree, whose copy of the task list may have other files than the user's. */
function specialPaths(input: Input, cwd: string, env: NodeJS.ProcessEnv): SpecialPaths {
  const fromRoot = (file: string | null): string | null => {
    if (file === null) return null;
    const path = resolve(input.cwd, file);
    return relative(input.root, existsSync(path) ? realpathSync(path) : path);
  };
  const prompts = [input.promptFile, input.processFile, input.signsFile ?? "SIGNS.md"].flatMap(
    (file) => fromRoot(file) ?? [],
  );
  const [list, files] = [fromRoot(input.tasksFile), listFilesOf(input, cwd)];
  return {
    get tasks() {
      return list !== null && files ? files.names().map((name) => join(list, name)) : [];
    },
    get tunable() {
      return [...prompts, ...this.tasks];
    },
    home: fromRoot(ralphHome(env)),
  };
}
