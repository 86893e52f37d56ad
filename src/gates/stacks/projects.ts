// Finds the folders that hold a project: the top, and those below it, such as `frontend/` and `services/api/`.
import type { Stack } from "../../core/stacks/stack.ts";
import { STACKS } from "../../core/stacks/stacks.ts";
import { pathMatcher } from "../../system/files/globs.ts";
import { isAmong } from "../guard/names.ts";
import type { DiskFolder } from "./folder.ts";

export interface Project {
  folder: DiskFolder;
  stacks: Stack[];
}

/** What these folders hold is not the product. */
const NOT_PRODUCT = `example* *-example *-examples *_example *_examples sample samples *.sample *.samples demo demos
  playground* sandbox template templates starters *fixture* testdata test-data test_data mocks snapshots e2e *-e2e
  vendor* third_party third-party thirdparty 3rdparty extern external externals deps _* bower_components pods carthage
  doc docs documentation website bench benches benchmark* fuzz tools scripts support hack contrib ci tmp temp out obj bin
  coverage cmake-build-* archive deprecated`;
const TEST_FOLDERS = "test tests spec specs testing *-test *-tests *_test *_tests";
/** Beside these manifests, a folder for each platform is built by the framework's own tools. */
const APP_SHELLS = "android ios macos linux windows";
const DEPTH = 3;
/** Detection runs in every iteration, so it looks into no more folders than this, the nearest first. */
const MOST_FOLDERS = 400;

/** Lists the projects, with each before those inside it. */
export function findProjects(top: DiskFolder): Project[] {
  const isIgnored = ignoredIn(top);
  const projects = [{ folder: top, stacks: stacksIn(top, STACKS) }];
  const queue = [{ folder: top, depth: 0, wanted: STACKS }];
  for (const { folder, depth, wanted } of queue) {
    if (depth === DEPTH) break;
    for (const child of folder.children()) {
      if (queue.length > MOST_FOLDERS) return projects;
      const name = child.name.toLowerCase();
      const isShell = isAmong(name, APP_SHELLS) && folder.has("package.json", "pubspec.yaml");
      if (isAmong(name, NOT_PRODUCT) || isShell || isIgnored(child.path)) continue;
      // A submodule or a nested repository is someone else's project.
      if (child.has(".git") || child.hasFolder(".git")) continue;
      const possible = isAmong(name, TEST_FOLDERS) ? wanted.filter((stack) => stack.hasTestProjects) : wanted;
      const stacks = stacksIn(child, possible);
      if (stacks.length > 0) projects.push({ folder: child, stacks });
      queue.push({ folder: child, depth: depth + 1, wanted: possible });
    }
  }
  return projects;
}

function stacksIn(folder: DiskFolder, stacks: Stack[]): Stack[] {
  return stacks.filter((stack) => stack.isPresent?.(folder) ?? folder.files(...stack.manifests).length > 0);
}

/** Reading the top `.gitignore` costs no process, and it names nearly every ignored folder that holds a project. */
function ignoredIn(top: DiskFolder): (path: string) => boolean {
  const lines = top.read(".gitignore").split("\n");
  // A rule with a dot is nearly always for files, and there may be hundreds to compile.
  const rules = lines.map((line) => line.trim()).filter((line) => /^!?[^#!.][^.]*$/.test(line));
  const submodules = Array.from(top.read(".gitmodules").matchAll(/^\s*path *= *(.+)/gm), ([, path]) => `/${path}`);
  let matches: ((path: string) => boolean) | undefined;
  return (path) => {
    matches ??= pathMatcher([...rules, ...submodules], { root: "/top", cwd: "/top" });
    return matches(path);
  };
}
