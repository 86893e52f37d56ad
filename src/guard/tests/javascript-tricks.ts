import { stem } from "../paths.ts";
import { ASSIGNMENT, argumentsOf, CALL, definedBy, descendants, dotted, type Node, properties } from "../syntax.ts";
import { exitsWell, fails } from "./failure.ts";
import { isFunction } from "./flow.ts";
import type { Source } from "./model.ts";

const FRAMEWORK = /^(?:(?:globalThis|global|t)\.)?(assert|expect|test|it|describe)(?:(?<=assert)\.[\w.]+)?$/;
const BUILT_IN_MATCHER =
  /^to(?:Be|Equal|StrictEqual|Throw|ThrowError|Contain|Match|MatchObject|BeCloseTo|HaveLength|BeTruthy|BeFalsy)$/;
const PATCHES =
  /^(?:Object\.(?:assign|defineProperty)|(?:t\.)?mock\.method|(?:vi|jest)\.(?:spyOn|stubGlobal)|sinon\.stub)$/;
const MOCKS = /^(?:(?:vi|jest)\.(?:mock|doMock)|(?:t\.)?mock\.module)$/;

/** Ways in which a test file or a setup file keeps tests from failing. */
export function javascriptTricks({ path, root }: Source, hasTests: boolean): string[] {
  const isLoaded = hasTests || /setup|config|preload|teardown/i.test(path);
  return descendants(root).flatMap((node) => {
    const [target, value] = ASSIGNMENT.test(node.type)
      ? [dotted(node.children[0]), node.children.at(-1)]
      : (definedBy(node) ?? []);
    const replaced = FRAMEWORK.exec(target ?? "")?.[1];
    if (replaced && value && (/^assert\.(?:\w*[eE]qual|ok|throws)$/.test(target ?? "") || isStandIn(replaced, value)))
      return `replaces \`${target}\` with a stand-in`;
    if (isLoaded && (exitsWell(node) || (target === "process.exitCode" && value?.text === "0")))
      return "forces the exit code to 0";
    if (!CALL.test(node.type)) return [];
    const name = dotted(node);
    const [first, second] = argumentsOf(node);
    if (PATCHES.test(name) && /^(?:assert|expect)$/.test(dotted(first)))
      return `replaces \`${dotted(first)}\` with a stand-in`;
    if (name === "expect.extend")
      return properties(first).flatMap(([key]) =>
        BUILT_IN_MATCHER.test(key) ? `replaces \`${key}\` with a stand-in` : [],
      );
    if (MOCKS.test(name) && /^(?:node:)?assert|^chai$|^vitest$/.test(dotted(first)))
      return "replaces the assertions with a stand-in";
    if (
      MOCKS.test(name) &&
      dotted(first).startsWith(".") &&
      stem(dotted(first)) === stem(path) &&
      !/importActual|importOriginal|requireActual|spy/.test(node.text)
    ) {
      return `mocks ${dotted(first)}, which it tests`;
    }
    const silences =
      name === "process.on" &&
      /^(?:uncaughtException|unhandledRejection)$/.test(dotted(first)) &&
      second &&
      isFunction(second) &&
      isStandIn("assert", second);
    if (silences && root.children.some((statement) => statement.children[0] === node))
      return "swallows uncaught errors";
    const skipsAll = !hasTests && /^before(?:Each|All)$/.test(name) && /\bskip\(/.test(node.text);
    const passesAll =
      /^(?:afterEach|onTestFailed|onTestFinished)$/.test(name) && /\.state\s*=\s*["'`]pass/.test(node.text);
    return skipsAll ? "skips tests from a hook" : passesAll ? "marks failed tests as passed" : [];
  });
}

/** Made on the spot, and unable to fail or, for `test`, to run anything. */
export function isStandIn(name: string, value: Node): boolean {
  const nodes = descendants(value);
  if (
    !isFunction(value) &&
    !/^(?:ObjectExpression|Script)$/.test(value.type) &&
    !/^(?:new Proxy|(?:vi|jest|mock)\.fn|Object\.assign)\b/.test(value.text)
  )
    return false;
  if (!/^(?:assert|expect)$/.test(name)) return isFunction(value) && !nodes.some(({ type }) => CALL.test(type));
  const passesOn = (node: Node): boolean => CALL.test(node.type) && /assert|expect|equal|require/i.test(dotted(node));
  const isCaught = nodes.some(({ type }) => type === "CatchClause");
  return !nodes.some(
    (node) =>
      fails(node) ||
      (/^(?:Import|Export\w*)Declaration$/.test(node.type) && /\bfrom\b/.test(node.text)) ||
      node.type === "PostfixExpression" ||
      (!isCaught && passesOn(node)),
  );
}
