import { dirname } from "node:path";
import { statFile } from "../files/inspect.ts";
import { type Rule, resolveRules, ruleAbove, rulesFor } from "./rules.ts";

/** With every capability, root could undo the mounts. It keeps these, to use its files and to nest an agent's sandbox. */
const ROOT_CAPABILITIES = ["CAP_DAC_OVERRIDE", "CAP_SETFCAP"];

/** Returns the options of `bwrap` for resolved rules. In its own namespace, a command cannot see Ralph's process. */
export function bubblewrapOptions(given: Rule[]): string[] {
  const movable = given.flatMap((rule) => movableAbove(rule, given));
  const rules = resolveRules([...given, ...rulesFor("write", movable)]);
  const capabilities = process.getuid?.() === 0 ? ROOT_CAPABILITIES : [];
  const hiddenFolders = rules.filter(({ path, access }) => access === "hide" && statFile(path)?.isDirectory());
  const mount = (rule: Rule): string[] => {
    const { path, access } = rule;
    if (access !== "hide") return [access === "write" ? "--bind-try" : "--ro-bind-try", path, path];
    // The mount allows no devices, so the file cannot be opened at all.
    return hiddenFolders.includes(rule) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  };
  return [
    ...["--unshare-user", "--unshare-pid", "--cap-drop", "ALL", ...capabilities.flatMap((name) => ["--cap-add", name])],
    ...["--ro-bind", "/", "/", ...rules.filter(({ path }) => path === "/").flatMap(mount)],
    ...["--dev-bind", "/dev", "/dev", "--proc", "/proc"],
    ...rules.filter(({ path }) => path !== "/").flatMap(mount),
    // This comes last, because deeper rules have to make their mount points in these folders.
    ...hiddenFolders.flatMap(({ path }) => ["--remount-ro", path]),
  ];
}

/** Lists the folders that a command could rename to move a protected path. A mount point cannot be renamed. */
function movableAbove({ path, access }: Rule, rules: Rule[]): string[] {
  const above = ruleAbove(path, rules);
  if (access === "write" || above?.access !== "write") return [];
  const folders: string[] = [];
  for (let folder = dirname(path); folder !== above.path; folder = dirname(folder)) folders.push(folder);
  return folders;
}
