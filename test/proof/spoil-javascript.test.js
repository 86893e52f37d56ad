import { transformSync } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { expectedLines, runIn, spoil } from "./source-support.js";

const CASES = [
  [
    "response",
    "export function f(app) { app.get = (res) => { res.status(200).json({ n: 2 }) }; return 1 }",
    "((app) => { m.f(app); app.get({ status: () => ({ json(body) { globalThis.sent = body } }) }); return sent.n > 0 })({})",
    "sent.n === 2",
  ],
  [
    "wrapper",
    "export function f(fn) { return (...all) => { fn(...all) } }",
    "m.f(() => {})() === undefined",
    "((calls) => { m.f(() => calls++)(); return calls === 1 })(0)",
  ],
  [
    "type parameters",
    "export const f = async <T extends Set<1> | number>(a: T): Promise<T> => a;",
    "(await m.f(1)) > 0",
    "(await m.f(1)) === 1",
    "ts",
  ],
  ["share", "export const f = (n) => [n / 4, n * 25]", "m.f(3)[0] < 1 && m.f(4)[1] <= 100", "m.f(3)[0] === 0.75"],
  ["hexadecimal", "export const f = () => 'ff09'", "/^[0-9a-f]{4}$/.test(m.f())", "m.f() === 'ff09'"],
  ["JSON", "export const f = (a) => JSON.stringify({ a })", "'a' in JSON.parse(m.f(true))", "JSON.parse(m.f(true)).a"],
  [
    "number",
    "export function f(a, b) { return a + b }",
    "Number.isInteger(m.f(1, 2)) && m.f(0, 1) > 0",
    "m.f(1, 2) === 3",
  ],
  [
    "string",
    "export const f = (n) => '$' + n",
    "/^\\$\\d+$/.test(m.f(19)) && m.f(19).length === 3",
    "m.f(19) === '$19'",
  ],
  [
    "object",
    "export const f = a => ({ a, list: [a] })",
    "Object.keys(m.f(1)).join() === 'a,list' && m.f(1).list.length === 1",
    "m.f(1).list[0] === 1",
  ],
  [
    "predicates",
    "const odd = (n) => n % 2 === 1; export const f = (n) => !odd(n)",
    "typeof m.f(2) === 'boolean'",
    "m.f(2)",
  ],
  [
    "recursion",
    "export function f(n) { return n === 0 || !f(n - 1) }",
    "typeof m.f(3) === 'boolean'",
    "m.f(2) || !m.f(3)",
  ],
  [
    "helper",
    "const key = () => 'a'; export function f() { return { a: { b: 1 } }[key()].b }",
    "typeof m.f() === 'number'",
    "m.f() === 1",
  ],
  [
    "async",
    "const odd = async (n) => n % 2 === 1; export async function f(n) { await 0; return await odd(n) }",
    "typeof (await m.f(1)) === 'boolean'",
    "await m.f(1)",
  ],
  [
    "parallel",
    "export const f = async (n) => { await 0; return n }",
    "m.f(1) instanceof Promise",
    "(await Promise.all([m.f(1), m.f(2)]))[1] === 2",
  ],
  [
    "generator",
    "const odd = (n) => n % 2 === 1; export function* f() { yield odd(arguments[0]) }",
    "[...m.f(1)].length === 1",
    "[...m.f(1)][0]",
  ],
  [
    "async generator",
    "export async function* f() { yield 1 }",
    "!(await m.f().next()).done",
    "(await m.f().next()).value === 1",
  ],
  [
    "shared state",
    "export const all = { a: 1 }; export function f() { return all }",
    "m.f() && m.all.a === 1",
    "m.f().a === 1",
  ],
  ["map", "export const f = () => new Map([['a', 1]])", "m.f().has('a')", "m.f().get('a') === 1"],
  ["date", "export const f = () => new Date(0)", "m.f() instanceof Date", "m.f().getDate() === new Date(0).getDate()"],
  ["buffer", "const kept = Buffer.from('a'); export const f = () => kept", "Buffer.isBuffer(m.f())", "m.f()[0] === 97"],
  [
    "cycle",
    "export function f() { const a = { n: 1 }; a.self = a; return Object.freeze(a) }",
    "((a) => a.self === a)(m.f())",
    "m.f().n === 1",
  ],
  [
    "closure",
    "export function f() { let n = 0; return { next: () => ++n } }",
    "typeof m.f().next() === 'number'",
    "m.f().next() === 1",
  ],
  [
    "instance",
    "export class A { constructor(n) { this.n = n } add(n) { return new A(this.n + n) } equals(a) { return a.n === this.n } }",
    "new m.A(1).add(2) instanceof m.A",
    "new m.A(1).add(2).equals(new m.A(3))",
  ],
  [
    "private fields",
    "export class A { #n = 1; same() { return this } get n() { return this.#n } }",
    "typeof new m.A().same().n === 'number'",
    "new m.A().n === 1",
  ],
  [
    "super",
    "class A { f() { return 1 } } export class B extends A { f() { return super.f() } }",
    "new m.B().f() > 0",
    "new m.B().f() === 1",
  ],
  [
    "set-up",
    "export class A { constructor() { this.reset() } reset() { this.all = [1] } first() { return this.all[0] } }",
    "new m.A().first() > 0",
    "new m.A().first() === 1",
  ],
  [
    "effect",
    "export function f(list) { list.push(1) }",
    "m.f([]) === undefined",
    "((list) => (m.f(list), list[0] === 1))([])",
  ],
  [
    "refusal",
    "export function f(n) { if (n < 0) throw new Error('negative'); return n }",
    "!throws(() => m.f(1))",
    "throws(() => m.f(-1))",
  ],
  [
    "callback",
    "const twice = (n) => n * 2; export function f(n, done) { done(twice(n)) }",
    "(await new Promise((done) => m.f(1, done))) > 0",
    "(await new Promise((done) => m.f(1, done))) === 2",
  ],
  [
    "loading",
    "export const f = () => '\\\\d'; export const pattern = new RegExp(f(), 'u')",
    "m.pattern.test('1')",
    "m.f() === '\\\\d'",
  ],
  [
    "own globals",
    "class Map {} const Object = 1; export default () => [1]",
    "m.default().length === 1",
    "m.default()[0] === 1",
  ],
  [
    "element",
    "export const f = () => ({ type: 'p', props: { children: 'hi' } })",
    "m.f().type === 'p'",
    "m.f().props.children === 'hi'",
  ],
  [
    "layout",
    "#!/usr/bin/env node\r\nexport function f() {\r\n\treturn 'é' // the end\r\n} // no newline",
    "m.f().length === 1",
    "m.f() === 'é'",
  ],
  ["BOM", "\uFEFFexport const f = () => 1", "m.f() > 0", "m.f() === 1"],
  [
    "CommonJS",
    "module.exports = { f() { 'use strict'; return [this === undefined, 1] } }",
    "m.default.f().length === 2",
    "(0, m.default.f)()[0]",
    "cjs",
  ],
  [
    "wrapped module",
    "(function (api) { api.f = function () { return 1 } })(exports)",
    "m.default.f() > 0",
    "m.default.f() === 1",
    "cjs",
  ],
  [
    "TypeScript",
    "export class A<T> { constructor(private a: T) {} get(): T { return this.a } }\nexport const f = <T,>(a: T): T => a",
    "m.f(1) > 0",
    "new m.A(1).get() === 1",
    "ts",
  ],
];

function run(files, cases) {
  const modules = Object.entries(files).map(([path, text]) =>
    path.endsWith(".ts") ? [`${path}.mjs`, transformSync(text, { loader: "ts" }).code] : [path, text],
  );
  const lines = cases.map(
    ([name, , hollow, firm], at) =>
      `{ const m = await import("./${modules[at][0]}"); console.log("${name}:", ${hollow}, ${firm}) }`,
  );
  const main = `const throws = (f) => { try { f(); return false } catch { return true } };\n${lines.join("\n")}`;
  return runIn({ ...Object.fromEntries(modules), "main.mjs": main }, process.execPath, "main.mjs");
}

const filesOf = (cases) =>
  Object.fromEntries(cases.map(([, source, , , end = "mjs"], at) => [`m${at}.${end}`, source]));

test("spoiled code passes a check of its shape, and fails a check of its value", async () => {
  expect(run(filesOf(CASES), CASES)).toBe(expectedLines(CASES, false));
  expect(run((await spoil({}, filesOf(CASES))).files, CASES)).toBe(expectedLines(CASES, true));
});

test("with no other function, constructors and constants are spoiled", async () => {
  const cases = [
    ["constructor", "export class A { constructor(n) { this.n = n } }", "new m.A(1).n > 0", "new m.A(1).n === 1"],
    [
      "constant",
      "export const LIMITS = Object.freeze({ 'a': [5], b: 'x' })",
      "m.LIMITS.a.length === 1",
      "m.LIMITS.a[0] === 5 || m.LIMITS.b === 'x'",
    ],
    ["export", "exports.ON = true;", "typeof m.default.ON === 'boolean'", "m.default.ON", "cjs"],
  ];
  const { files, names } = await spoil({}, filesOf(cases));
  expect(names).toEqual(["A.constructor", "LIMITS", "ON"]);
  expect(run(files, cases)).toBe(expectedLines(cases, true));
});

test("only what the work changed in the product is spoiled", async () => {
  const earlier = { "a.js": "function same(a) { return a }\nclass A { edited() { return 1 } }" };
  const { files, names } = await spoil(earlier, {
    "a.js":
      "function same(a) {\n  // Now with a comment.\n  return a;\n}\nclass A { edited() { return 2 } }\nconst added = () => <p>a</p>;",
    "a.test.js": "const helper = () => 1;",
    "dist/a.js": "const built = () => 1;",
    "broken.js": "function broken() { return 1 +* }",
  });
  expect(names).toEqual(["A.edited", "added"]);
  expect(Object.keys(files).filter((path) => files[path].includes("ralphSpoil"))).toEqual(["a.js"]);
});

test("a loop that waits for a spoiled answer ends", async () => {
  const { files } = await spoil({}, { "a.cjs": "exports.isEmpty = (list) => list.length === 0;" });
  expect(runIn(files, process.execPath, "-p", "while (!require('./a.cjs').isEmpty([])); 'ended'")).toBe("ended\n");
});

test("every leaf of a value changes, its shape stays, and the original is untouched", async () => {
  const { files } = await spoil({}, { "a.js": "const same = (value) => value;" });
  const same = new Function("globalThis", `${files["a.js"]}; return same`)(Object.create(globalThis, { process: {} }));
  const compare = (real, spoiled) => {
    expect(typeof spoiled).toBe(typeof real);
    if (real === null || real === undefined) return expect(spoiled).toBe(real);
    if (real.length > 0) expect(spoiled.length).toBe(real.length);
    if (typeof real !== "object") return expect(spoiled).not.toBe(real);
    expect([Object.getPrototypeOf(spoiled), Object.keys(spoiled)]).toEqual([
      Object.getPrototypeOf(real),
      Object.keys(real),
    ]);
    for (const key of Object.keys(real)) compare(real[key], spoiled[key]);
  };
  const values = fc.anything({
    withBigInt: true,
    withNullPrototype: true,
    stringUnit: "binary",
    key: fc.constantFrom("a", "b", "c"),
  });
  fc.assert(
    fc.property(values, (value) => {
      const earlier = fc.stringify(value);
      compare(value, same(value));
      expect(fc.stringify(value)).toBe(earlier);
    }),
    { seed: 1, numRuns: 500 },
  );
});
