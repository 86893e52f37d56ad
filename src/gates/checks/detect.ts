import { ProjectFiles } from "./project-files.ts";
import { ROLES, STACKS } from "./stacks.ts";

export interface Detected {
  stacks: string[];
  /** Builds first and tests last. */
  checks: string[];
}

export function detect(cwd: string): Detected {
  const files = new ProjectFiles(cwd);
  const found = STACKS.flatMap((stack) => {
    const commands = stack.detect(files);
    return commands ? [{ stack, commands }] : [];
  });
  const makefile = found.find(({ stack }) => stack.name === "make")?.commands;
  const checks = ROLES.flatMap((role) =>
    found.flatMap(({ stack, commands }) => (stack.guessed && makefile?.[role] ? [] : (commands[role] ?? []))),
  );
  return { stacks: found.map(({ stack }) => stack.name), checks };
}

/** The programs that an agent needs. A project that began with no stack may grow any. */
export function stackTools(atStart: string[], now: string[]): string[] {
  const isNew = atStart.every((name) => name === "make");
  return STACKS.filter(({ name }) => isNew || atStart.includes(name) || now.includes(name)).flatMap(
    ({ tools }) => tools,
  );
}
