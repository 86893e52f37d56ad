import { byRole, scriptChecks, scriptFor } from "./scripts.ts";
import type { Commands, Folder, Stack } from "./stack.ts";

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
export const JUSTFILES = ["justfile", "Justfile", ".justfile", "JUSTFILE"];
export const TASKFILES = ["", ".dist"].flatMap((kind) =>
  ["yml", "yaml"].flatMap((ending) => [`Taskfile${kind}.${ending}`, `taskfile${kind}.${ending}`]),
);

/** Each of these runners takes its scripts from the first of its files that exists. */
export const SCRIPT_FILES = {
  just: JUSTFILES,
  task: TASKFILES,
  deno: ["deno.json", "deno.jsonc"],
  composer: ["composer.json"],
};

export const make: Stack = {
  name: "make",
  manifests: MAKEFILES,
  checks: makeChecks,
  rank: "own",
  isBasic: () => true,
  runner: "make",
  tools: ["make"],
};

export const just: Stack = {
  name: "just",
  manifests: JUSTFILES,
  checks: (folder) => scriptChecks("just", folder.scripts("just")),
  rank: "fallback",
  runner: "just",
  tools: ["just"],
};

export const task: Stack = {
  name: "task",
  manifests: TASKFILES,
  checks: (folder) => scriptChecks("task", folder.scripts("task")),
  rank: "fallback",
  runner: "task",
  tools: ["task"],
  // Task skips a task whose sources match the checksums that it keeps here.
  caches: [".task/"],
};

function makeChecks(folder: Folder): Commands {
  const targets = folder.scripts("make");
  const phony = targets.get(".PHONY")?.split(/\s+/) ?? [];
  // Beside a folder named `test`, make says that the target is up to date, runs nothing, and exits 0.
  const isShadowed = (name: string): boolean => (folder.has(name) || folder.hasFolder(name)) && !phony.includes(name);
  return byRole((role) => {
    // At the top of a project, a target with a usual name is its check, whatever it does.
    const usual = (role === "test" ? ["test", "tests", "check"] : [role]).find((each) => targets.has(each));
    const name = folder.parent ? scriptFor(role, targets) : usual;
    return name && `make ${isShadowed(name) ? "-B " : ""}${name}`;
  });
}
