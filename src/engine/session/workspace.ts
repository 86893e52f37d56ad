import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { createAgent } from "../../agents/agents.ts";
import type { Input } from "../../core/settings.ts";
import { Git } from "../../system/git/git.ts";
import { Snapshots, type SpecialPaths } from "../../system/git/snapshots.ts";
import { ralphHome } from "../../system/home.ts";
import type { TaskSource } from "../../tasks/source.ts";
import { openTaskSource } from "../../tasks/sources.ts";
import type { Run } from "../context.ts";
import { LIST_BACKUP, TaskList } from "../task-list.ts";
import type { Custom } from "./custom.ts";
import { openSupervisor, type Runtime } from "./runtime.ts";
import { openSecretPolicy } from "./secret-policy.ts";

/** What all the work trees of a run share. */
export interface Site extends Runtime, Pick<Run, "sync"> {
  custom?: Custom | undefined;
}

interface Place extends Pick<Run, "own" | "state" | "record" | "tell"> {
  /** The top of the work tree. */
  root: string;
  /** Given for a lane that has a repository of its own. */
  git?: Git;
  lane: number | null;
  /** For a run whose tasks are a tracker's. */
  issues: TaskSource | null;
}

/** The `Run` for the stages in one work tree. Its snapshots have yet to be opened. */
export async function openWorkspace(site: Site, place: Place): Promise<Run> {
  const { root, own, lane } = place;
  const { input, origin } = place.state;
  const cwd = join(root, relative(input.root, input.cwd));
  const env = lane === null ? site.env : { ...site.env, RALPH_LANE: String(lane) };
  const programs = await openSupervisor({ ...site, env }, place.state, { root, cwd, own });
  const source = input.tasksFile === null ? place.issues : openTaskSource(cwd, input.tasksFile);
  const secrets = await openSecretPolicy(site, place);
  return {
    get state() {
      return place.state;
    },
    agent: (choice) =>
      site.custom?.agent?.(choice, place.state) ?? createAgent({ ...place.state.settings, agent: choice }, env),
    cwd,
    folder: site.folder,
    own,
    ...programs,
    snapshots: new Snapshots(
      place.git ?? new Git(root, site.users.env),
      join(own, "git"),
      specialPaths(input, env),
      origin,
      site.folder,
      secrets,
    ),
    taskList: new TaskList(source, place, join(own, LIST_BACKUP)),
    sync: site.sync,
    cancel: site.stop.cancel,
    record: place.record,
    tell: place.tell,
  };
}

function specialPaths(input: Input, env: NodeJS.ProcessEnv): SpecialPaths {
  const fromRoot = (file: string | null): string | null => {
    if (file === null) return null;
    const path = resolve(input.cwd, file);
    return relative(input.root, existsSync(path) ? realpathSync(path) : path);
  };
  const tunable = [input.promptFile, input.processFile, input.signsFile ?? "SIGNS.md", input.tasksFile];
  return {
    tasks: fromRoot(input.tasksFile),
    tunable: tunable.flatMap((file) => fromRoot(file) ?? []),
    home: fromRoot(ralphHome(env)),
  };
}
