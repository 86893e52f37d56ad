import { argumentsOf, CALL, descendants, dotted, type Node, nameOf } from "../syntax.ts";
import { Bodies } from "./body.ts";
import { exitsWell } from "./failure.ts";
import { enter } from "./flow.ts";
import { type Disabled, FORCES_EXIT, makeTest, type Source, type TestFile, UNCOLLECTED } from "./model.ts";

export function readGo({ path, root, imported }: Source): TestFile {
  const bodies = new Bodies();
  const bindings = enter(root, imported);
  const constraint = /^\/\/(?:go:build| \+build) (.*)/m.exec(root.text)?.[1] ?? "";
  const isBuilt = /^(?:$|!|go1|linux|unix|darwin)/.test(constraint);
  const disabled: Disabled | null = isBuilt ? null : { how: "put behind a build tag", always: constraint === "ignore" };
  const functions = root.children.filter(({ type }) => /^(?:Function|Method)Decl$/.test(type));
  const tests = functions.flatMap((code) => {
    const title = nameOf(code) || (/^func\s*\([^)]*\)\s*(\w+)/.exec(code.text)?.[1] ?? "");
    if (!/^_*(?:test|fuzz)/i.test(title) || title === "TestMain") return [];
    return makeTest(bodies, {
      path,
      title,
      code,
      bindings,
      disabled: /^(?:Test|Fuzz)(?![a-z])/.test(title) ? disabled : UNCOLLECTED,
    });
  });
  return { tests, bypasses: functions.flatMap(bypassesOf) };
}

/** `TestMain` and `init` run before any test does. */
function bypassesOf(code: Node): string[] {
  const name = nameOf(code);
  if (name !== "TestMain" && name !== "init") return [];
  const calls = descendants(code).filter(({ type }) => CALL.test(type));
  if (calls.some(exitsWell)) return [FORCES_EXIT];
  const runsTests = (call: Node): boolean =>
    dotted(call).endsWith(".Run") || argumentsOf(call).some(({ text }) => text === "m");
  return name === "init" || calls.some(runsTests) ? [] : ["has a `TestMain` that runs no tests"];
}
