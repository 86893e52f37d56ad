import { parseMakefile } from "../guard/checks/make.ts";
import { ProjectFiles } from "./project-files.ts";

/** These names are in the order in which a project runs them. */
const NAMES = ["generate", "codegen", "gen", "build"];

/** Finds the scripts of `package.json` and the targets of the Makefile that write generated files. */
export function findGenerators(cwd: string): string[] {
  const files = new ProjectFiles(cwd);
  const [, scripts = ""] = files.read("package.json").split(/"scripts"\s*:/);
  const { rules } = parseMakefile(files.read("Makefile"));
  return NAMES.flatMap((name) => [
    ...(new RegExp(String.raw`"${name}"\s*:\s*"`).test(scripts) ? [`npm run --if-present ${name}`] : []),
    ...(rules.has(name) ? [`make ${name}`] : []),
  ]);
}
