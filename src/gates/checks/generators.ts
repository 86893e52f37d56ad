import { ProjectFiles } from "./project-files.ts";

/** In the order in which a project runs them. */
const NAMES = ["generate", "codegen", "gen", "build"];

/** The project's own commands that write generated files: scripts of `package.json`, and targets of the Makefile. */
export function findGenerators(cwd: string): string[] {
  const files = new ProjectFiles(cwd);
  const [, scripts = ""] = files.read("package.json").split(/"scripts"\s*:/);
  const makefile = files.read("Makefile");
  return NAMES.flatMap((name) => [
    ...(new RegExp(String.raw`"${name}"\s*:\s*"`).test(scripts) ? [`npm run --if-present ${name}`] : []),
    ...(new RegExp(String.raw`^${name}\s*:(?!=)`, "m").test(makefile) ? [`make ${name}`] : []),
  ]);
}
