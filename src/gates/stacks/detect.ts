import { ROLES, type Role, type Stack } from "../../core/stacks/stack.ts";
import { STACKS } from "../../core/stacks/stacks.ts";
import { make } from "../../core/stacks/task-runners.ts";
import { shellQuote } from "../../core/text.ts";
import { wildcard } from "../guard/names.ts";
import { DiskFolder } from "./folder.ts";
import { findProjects, type Project } from "./projects.ts";

export interface DetectedCheck {
  /** The command runs at the top of the project. */
  command: string;
  role: Role;
  stack: Stack;
  folder: DiskFolder;
  /** This is the text of the project's own script, if the command runs one. */
  script: string;
}

export interface Detected {
  stacks: string[];
  checks: string[];
  /** These are the same checks, each with its origin. */
  found: DetectedCheck[];
}

/** These names are in the order in which a project runs them. */
const GENERATORS = ["generate", "codegen", "gen", "build"];

export function detect(cwd: string): Detected {
  const projects = findProjects(new DiskFolder(cwd));
  const taken: DetectedCheck[] = [];
  for (const project of projects) {
    const above = taken.filter(({ folder }) => isInside(project.folder, folder));
    taken.push(...checksOf(project).filter((check) => !above.some((outer) => covers(outer, check, projects))));
  }
  const found = ROLES.flatMap((role) => taken.filter((check) => check.role === role));
  return {
    stacks: STACKS.filter((stack) => projects.some(({ stacks }) => stacks.includes(stack))).map(({ name }) => name),
    checks: found.map(({ command }) => command),
    found,
  };
}

/** Returns the checks of one folder, where several stacks may offer the same one. */
function checksOf({ folder, stacks }: Project): DetectedCheck[] {
  const offered = stacks.flatMap((stack) => {
    const commands = stack.checks(folder);
    const scripts = stack.runner && folder.scripts(stack.runner);
    return ROLES.flatMap((role): DetectedCheck | [] => {
      const command = commands[role];
      if (!command) return [];
      const script = scripts?.get(command.split(" ").at(-1) ?? "") ?? "";
      return { command: inFolder(folder.path, command), role, stack, folder, script };
    });
  });
  return offered.filter((check, at) => {
    const rivals = offered.filter((other) => other !== check && other.role === check.role);
    const { rank, tools } = check.stack;
    if (rank === "own") return true;
    if (rivals.some(({ stack }) => stack === make)) return false;
    if (rank === "guess") return isClassic(check) || !rivals.some(({ script }) => mentions(script, tools));
    const comesFirst = (other: DetectedCheck): boolean =>
      other.stack.rank !== "fallback" || offered.indexOf(other) < at;
    return !rivals.some((other) => comesFirst(other) && mayOverlap(other.stack, check.stack));
  });
}

function mayOverlap(a: Stack, b: Stack): boolean {
  return !a.language || !b.language || a.language === b.language;
}

/** Ralph has always run these checks at the top of a project, so nothing else that it finds may take their place. */
function isClassic({ folder, stack }: DetectedCheck): boolean {
  return folder.parent === null && ["node", "rust", "go", "python", "make"].includes(stack.name);
}

/** Says whether a check of an outer folder stands for a project further in, such as a module of a Maven build. */
function covers(outer: DetectedCheck, { stack, folder, role }: DetectedCheck, projects: Project[]): boolean {
  if (outer.role !== role && outer.role !== "test") return false;
  if (mentions(outer.script, [folder.name])) return true;
  if (outer.stack.language) return outer.stack.language === stack.language || !stack.language;
  // A task runner stands for the languages beside it, and for all that is below it if there is none.
  const beside = projects.find((each) => each.folder === outer.folder)?.stacks.filter((each) => each.language) ?? [];
  return beside.length === 0 || beside.some((each) => mayOverlap(each, stack));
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

/** Lists the programs that an agent needs. A project that began with no stack may come to use any. */
export function stackTools(atStart: string[], now: string[]): string[] {
  const isNew = atStart.every((name) => name === "make");
  const stacks = STACKS.filter(({ name }) => isNew || atStart.includes(name) || now.includes(name));
  return [...new Set(stacks.flatMap(({ tools }) => tools))];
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
