import { workspaceMembers } from "../../core/stacks/javascript.ts";
import { NAMED_ONLY } from "../../core/stacks/named-only.ts";
import { isFitToRun } from "../../core/stacks/scripts.ts";
import { ROLES, type Role, type Stack } from "../../core/stacks/stack.ts";
import { STACKS } from "../../core/stacks/stacks.ts";
import { make } from "../../core/stacks/task-runners.ts";
import { shellQuote } from "../../core/text.ts";
import { wildcard } from "../guard/names.ts";
import { DiskFolder } from "./folder.ts";
import { findProjects, type Project } from "./projects.ts";
import { workflowChecks } from "./workflows.ts";

export interface DetectedCheck {
  /** The command runs at the top of the project. */
  command: string;
  /** A step of the project's CI has no stack. */
  stack?: Stack;
  folder: DiskFolder;
  isBasic: boolean;
  /** This is the text of the project's own script, if the command runs one. */
  script?: string;
}

interface StackCheck extends DetectedCheck {
  stack: Stack;
  role: Role;
  script: string;
}

export interface Detected {
  stacks: string[];
  checks: string[];
  /** These are the same checks, each with its origin. */
  found: DetectedCheck[];
  /** These name the stacks that are present and have no check, as in "Ruby in api/". */
  unchecked: string[];
}

/** Each check costs time in every iteration, so in a very large repository the farthest projects get none. */
const MOST_CHECKS = 40;
/** These names are in the order in which a project runs them. */
const GENERATORS = ["generate", "codegen", "gen", "build"];

/** Adds the steps of the project's CI where nothing else is found. Later in a run, an agent may have edited those. */
export function detectAtStart(cwd: string): Detected {
  const detected = detect(cwd);
  const folder = new DiskFolder(cwd);
  const checks = detected.checks.length > 0 ? [] : workflowChecks(folder);
  if (checks.length === 0) return detected;
  return { ...detected, checks, found: checks.map((command) => ({ command, folder, isBasic: false })), unchecked: [] };
}

export function detect(cwd: string): Detected {
  const projects = findProjects(new DiskFolder(cwd));
  const taken: StackCheck[] = [];
  for (const project of projects) {
    if (taken.length >= MOST_CHECKS) break;
    const above = taken.filter(({ folder }) => isInside(project.folder, folder));
    taken.push(...checksOf(project).filter((check) => !above.some((outer) => covers(outer, check, projects))));
  }
  const found = ROLES.flatMap((role) => taken.filter((check) => check.role === role));
  return {
    stacks: STACKS.filter((stack) => projects.some(({ stacks }) => stacks.includes(stack))).map(({ name }) => name),
    checks: found.map(({ command }) => command),
    found,
    unchecked: uncheckedIn(projects, taken),
  };
}

function uncheckedIn(projects: Project[], checks: StackCheck[]): string[] {
  const names = projects.flatMap(({ folder, stacks }) =>
    stacks.flatMap((stack) => {
      const isChecked = checks.some((check) =>
        isInside(folder, check.folder)
          ? covers(check, { stack, folder, role: check.role }, projects)
          : check.folder === folder
            ? mayOverlap(check.stack, stack) || mentions(check.script, stack.tools)
            : // A workspace's top has no checks of its own where its members have.
              isInside(check.folder, folder) && check.stack.language === stack.language,
      );
      return stack.language && !isChecked ? `${stack.language}${folder.path && ` in ${folder.path}/`}` : [];
    }),
  );
  return [...new Set(names)];
}

/** Returns the checks of one folder, where several stacks may offer the same one. */
function checksOf({ folder, stacks }: Project): StackCheck[] {
  const offered = stacks.flatMap((stack) => {
    const commands = stack.checks(folder);
    const scripts = stack.runner && folder.scripts(stack.runner);
    return ROLES.flatMap((role): StackCheck | [] => {
      const command = commands[role];
      if (!command) return [];
      const script = scripts?.get(command.split(" ").at(-1) ?? "") ?? "";
      const isBasic = folder.parent === null && stack.isBasic?.(command) === true;
      return { command: inFolder(folder.path, command), role, stack, folder, script, isBasic };
    });
  });
  return offered.filter((check, at) => {
    const rivals = offered.filter((other) => other !== check && other.role === check.role);
    const { rank, tools } = check.stack;
    const target = rivals.find(({ stack }) => stack === make);
    if (check.isBasic) return rank === "own" || !target;
    // A script that needs a container or a browser is no reason to do without a plain check.
    const fit = rivals.filter(({ script }) => isFitToRun(script));
    if (target && fit.includes(target) && !runsOnlyOthers(target, check.stack, stacks)) return false;
    if (rank !== "fallback") return rank === "own" || !fit.some(({ script }) => mentions(script, tools));
    const comesFirst = (other: StackCheck): boolean => other.stack.rank !== "fallback" || offered.indexOf(other) < at;
    return !rivals.some((other) => comesFirst(other) && mayOverlap(other.stack, check.stack));
  });
}

/** Says whether a script runs the tools of another language in its folder, and none of this stack's. */
function runsOnlyOthers({ script }: StackCheck, stack: Stack, beside: Stack[]): boolean {
  const isRun = ({ tools }: Stack): boolean => mentions(script, tools);
  return !isRun(stack) && beside.some((other) => !mayOverlap(other, stack) && isRun(other));
}

function mayOverlap(a: Stack, b: Stack): boolean {
  return !a.language || !b.language || a.language === b.language;
}

/** Says whether a check of an outer folder stands for a project further in, such as a module of a Maven build. */
function covers(
  outer: StackCheck,
  { stack, folder, role }: Pick<StackCheck, "stack" | "folder" | "role">,
  projects: Project[],
): boolean {
  if (outer.role !== role && outer.role !== "test") return false;
  // A script of another language may name the folder only to leave it out.
  const mayEnter =
    mayOverlap(outer.stack, stack) || mentions(outer.script, ["cd", "make", "just", "task", "*.sh", ...stack.tools]);
  if (mayEnter && mentions(outer.script, [folder.name])) return true;
  const isRecursive = / -r | --workspaces/.test(`${outer.command} ${outer.script}`);
  const isMember = isRecursive && workspaceMembers(outer.folder).includes(folder);
  if (outer.stack.language && stack.standsAlone?.(folder) && !isMember) return false;
  if (outer.stack.language) return outer.stack.language === stack.language || !stack.language;
  // A task runner stands for the languages beside it, and for all that is below it if there is none.
  const beside = projects.find((each) => each.folder === outer.folder)?.stacks.filter((each) => each.language) ?? [];
  if (beside.length > 0) return beside.some((each) => mayOverlap(each, stack));
  // One that names the projects to check has left out the others.
  const below = projects.filter((each) => isInside(each.folder, outer.folder));
  const named = below.filter((each) => mentions(outer.script, [each.folder.name]));
  return named.length === 0 || named.some((each) => isInside(folder, each.folder));
}

function mentions(script: string, words: string[]): boolean {
  return new RegExp(String.raw`(?<![\w-])(?:${words.map(wildcard).join("|")})(?![\w-])`).test(script);
}

function isInside({ parent }: DiskFolder, outer: DiskFolder): boolean {
  return parent !== null && (parent === outer || isInside(parent, outer));
}

export function inFolder(path: string, command: string): string {
  return path === "" ? command : `cd ${shellQuote(path.replace(/^-/, "./-"))} && ${command}`;
}

/** Lists the programs that an agent needs. A project that began with no stack that has checks may come to use any. */
export function stackTools(atStart: string[], now: string[]): string[] {
  const isNew = !STACKS.some((stack) => stack.language && !NAMED_ONLY.includes(stack) && atStart.includes(stack.name));
  const stacks = STACKS.filter(({ name }) => isNew || atStart.includes(name) || now.includes(name));
  // A program in the project is as often written with `./` before it.
  const spellings = (tool: string): string[] => (/^\w+\//.test(tool) ? [tool, `./${tool}`] : [tool]);
  return [...new Set(stacks.flatMap(({ tools }) => tools.flatMap(spellings)))];
}

/** Finds the scripts of `package.json` and the targets of the Makefile that write generated files. */
export function findGenerators(cwd: string): string[] {
  const folder = new DiskFolder(cwd);
  const [scripts, targets] = [folder.scripts("npm"), folder.scripts("make")];
  return GENERATORS.flatMap((name) => [
    ...(scripts.has(name) ? [`npm run --if-present ${name}`] : []),
    ...(targets.has(name) ? [`make ${name}`] : []),
  ]);
}
