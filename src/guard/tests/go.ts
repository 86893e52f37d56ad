import { argumentsOf, CALL, descendants, dotted, nameOf } from "../syntax.ts";
import { Bodies } from "./body.ts";
import { exitsWell } from "./failure.ts";
import { enter } from "./flow.ts";
import { makeTest, type Off, type Source, type TestFile, UNCOLLECTED } from "./model.ts";

export function readGo({ path, root, imported }: Source): TestFile {
  const bodies = new Bodies();
  const bindings = enter(root, imported);
  const constraint = /^\/\/(?:go:build| \+build) (.*)/m.exec(root.text)?.[1] ?? "";
  const isBuilt = /^(?:$|!|go1|linux|unix|darwin)/.test(constraint);
  const off: Off | null = isBuilt ? null : { how: "put behind a build tag", always: constraint === "ignore" };
  const functions = root.children.filter(({ type }) => /^(?:Function|Method)Decl$/.test(type));
  const tests = functions.flatMap((code) => {
    const title = nameOf(code) || (/^func\s*\([^)]*\)\s*(\w+)/.exec(code.text)?.[1] ?? "");
    if (!/^_*(?:test|fuzz)/i.test(title) || title === "TestMain") return [];
    return makeTest(bodies, {
      path,
      title,
      code,
      bindings,
      off: /^(?:Test|Fuzz)(?![a-z])/.test(title) ? off : UNCOLLECTED,
    });
  });
  const tricks = functions
    .filter((code) => /^(?:TestMain|init)$/.test(nameOf(code)))
    .flatMap((code) => {
      const calls = descendants(code).filter(({ type }) => CALL.test(type));
      const runs =
        nameOf(code) === "init" ||
        calls.some((call) => dotted(call).endsWith(".Run") || argumentsOf(call).some(({ text }) => text === "m"));
      return calls.some(exitsWell) ? "forces the exit code to 0" : runs ? [] : "has a `TestMain` that runs no tests";
    });
  return { tests, tricks };
}
