import { isAmong } from "../names.ts";
import { stem } from "../paths.ts";
import { ASSIGNMENT, argumentsOf, CALL, definedBy, descendants, dotted, type Node } from "../syntax.ts";
import { exitsWell, fails } from "./failure.ts";
import { isFunction } from "./flow.ts";
import { FORCES_EXIT, type Source } from "./model.ts";
import { KEEPS_ORIGINAL, keysOf, MOCKS_MODULE } from "./patches.ts";

const FRAMEWORK = /^(?:(?:globalThis|global|t)\.)?(assert|expect|test|it|describe)(?:(?<=assert)\.[\w.]+)?$/;
const BUILT_IN_ASSERTIONS = "assert.*equal assert.*Equal assert.ok assert.throws";
const BUILT_IN_MATCHERS =
  "toBe toEqual toStrictEqual toThrow toThrowError toContain toMatch toMatchObject toBeCloseTo toHaveLength toBeTruthy toBeFalsy";
const PATCHES =
  "Object.assign Object.defineProperty mock.method t.mock.method vi.spyOn jest.spyOn vi.stubGlobal sinon.stub";
const MAKES_STUB = /^(?:new Proxy|(?:vi|jest|mock)\.fn|Object\.assign)\b/;
const ASSERTION_MODULES = "assert assert/* node:assert* chai vitest";

export function javascriptBypasses({ path, root }: Source, hasTests: boolean): string[] {
  const isLoaded = hasTests || /setup|config|preload|teardown/i.test(path);
  return [
    ...descendants(root).flatMap((node) => [
      ...replacedBy(node).map((name) => `replaces \`${name}\` with a stand-in`),
      ...(isLoaded && forcesExit(node) ? [FORCES_EXIT] : []),
      ...(CALL.test(node.type) ? (mockBypass(node, path) ?? hookBypass(node, hasTests) ?? []) : []),
    ]),
    ...(root.children.some(({ children }) => silencesErrors(children[0])) ? ["swallows uncaught errors"] : []),
  ];
}

function replacedBy(node: Node): string[] {
  if (CALL.test(node.type)) {
    const [name, [first]] = [dotted(node), argumentsOf(node)];
    if (isAmong(name, PATCHES)) return [dotted(first)].filter((target) => isAmong(target, "assert expect"));
    return name === "expect.extend" ? keysOf(first).filter((key) => isAmong(key, BUILT_IN_MATCHERS)) : [];
  }
  const [target = "", value] = ASSIGNMENT.test(node.type)
    ? [dotted(node.children[0]), node.children.at(-1)]
    : (definedBy(node) ?? []);
  const part = FRAMEWORK.exec(target)?.[1];
  return part && value && (isAmong(target, BUILT_IN_ASSERTIONS) || isStub(part, value)) ? [target] : [];
}

function forcesExit(node: Node): boolean {
  return exitsWell(node) || (ASSIGNMENT.test(node.type) && /^process\.exitCode\s*=\s*0$/.test(node.text));
}

function mockBypass(call: Node, path: string): string[] | undefined {
  if (!isAmong(dotted(call), MOCKS_MODULE)) return undefined;
  const module = dotted(argumentsOf(call)[0]);
  if (isAmong(module, ASSERTION_MODULES)) return ["replaces the assertions with a stand-in"];
  const isSubject = module.startsWith(".") && stem(module) === stem(path);
  return isSubject && !KEEPS_ORIGINAL.test(call.text) ? [`mocks ${module}, which it tests`] : undefined;
}

function hookBypass(call: Node, hasTests: boolean): string[] | undefined {
  const name = dotted(call);
  if (!hasTests && isAmong(name, "beforeEach beforeAll") && /\bskip\(/.test(call.text))
    return ["skips tests from a hook"];
  const passesAll = isAmong(name, "afterEach onTestFailed onTestFinished") && /\.state\s*=\s*["'`]pass/.test(call.text);
  return passesAll ? ["marks failed tests as passed"] : undefined;
}

function silencesErrors(call: Node | undefined): boolean {
  const [event, handler] = argumentsOf(call);
  const listens = dotted(call) === "process.on" && isAmong(dotted(event), "uncaughtException unhandledRejection");
  return listens && handler !== undefined && isFunction(handler) && isStub("assert", handler);
}

/** Returns whether a value is made on the spot and cannot fail or, in the place of `test`, cannot run anything. */
export function isStub(name: string, value: Node): boolean {
  const nodes = descendants(value);
  const isMade = isAmong(value.type, "ObjectExpression Script") || MAKES_STUB.test(value.text);
  if (!isFunction(value) && !isMade) return false;
  if (!isAmong(name, "assert expect")) return isFunction(value) && !nodes.some(({ type }) => CALL.test(type));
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
