import { type Edit, insertion } from "../../../core/edits.ts";
import { argumentsOf, child, descendants, dotted, endOf, FUNCTION, type Node } from "../../guard/syntax.ts";
import { functionsIn, hasResult, ownNodes, type SourceFunction } from "./functions.ts";
import { append, MAX_SPOILED_CALLS, type SpoiledFile, type Spoiler } from "./spoiler.ts";

const DIRECTIVES = /^\{(?:\s*(["'])use \w+\1;?)*/;
/** A caller waits for such a function to call back or to answer, and would wait for ever if it were skipped. */
const ANSWERS = /^(?:cb|callback|done|next|resolve|res|response|reply)$/;
const SENDS = /^(?:res|response|reply|c|ctx)\.(?:\w+\.)*(?:end|send|json)$/;
const IS_SCRIPT = /^#!|\bprocess\.argv\b|\brequire\.main\b/;

/** The function takes the global object, since the spoiled file may have its own `Map` or `Promise`. */
const RUNTIME = String.raw`({ Object, Array, Map, Set, Date, Math, Number, String, Function, Reflect, Proxy, ArrayBuffer, Uint8Array, JSON, process }) => {
  const Storage = process?.getBuiltinModule?.("node:async_hooks").AsyncLocalStorage;
  const storage = Storage && new Storage();
  let depth = 0, calls = 0;
  const isNested = () => depth > 0 || storage?.getStore()?.isRunning;
  const tagOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
  const inside = (body, then, otherwise) => {
    const call = { isRunning: true };
    const end = (finish) => (value) => { call.isRunning = false; return finish(value); };
    let result;
    depth++;
    try { result = storage ? storage.run(call, body) : body(); }
    catch (error) { return end(otherwise)(error); }
    finally { depth--; }
    return tagOf(result) === "Promise" ? result.then(end(then), end(otherwise)) : end(then)(result);
  };
  const rethrow = (error) => { throw error; };
  const nextCharacter = (character) => {
    const code = character.charCodeAt(0);
    if (code > 127) return String.fromCharCode(code ^ 1);
    return code < 58 ? String((code - 48) % 9 + 1) : String.fromCharCode(code + ({ f: -5, z: -19 }[character.toLowerCase()] ?? 1));
  };
  // An object with private or native state cannot be copied, and one that emits events stands for a resource.
  const isData = (value) => {
    for (let type = Object.getPrototypeOf(value); type && Object.getPrototypeOf(type); type = Object.getPrototypeOf(type))
      if (/\.#|\[native code\]|WeakMap|_private|PrivateField/i.test(Function.prototype.toString.call(type.constructor))) return false;
    return typeof value.on !== "function";
  };
  const perturb = (value, seen = new Map()) => {
    if (typeof value === "boolean") return !value;
    if (typeof value === "bigint") return value > 1 || value == -1 ? --value : ++value;
    if (typeof value === "number") {
      if (!Number.isFinite(value) || value === 0) return 1;
      if (!Number.isInteger(value)) return value / 2;
      return Math.abs(value) === 1 ? value * 2 : value - Math.sign(value) * Math.ceil(Math.abs(value) / 8);
    }
    if (typeof value === "string") {
      if (/^[[{].*\w/s.test(value)) try { return JSON.stringify(perturb(JSON.parse(value))); } catch {}
      const next = value.replace(/[a-zA-Z0-9\x80-\uffff]/g, nextCharacter);
      return next === value ? "x".repeat(value.length || 1) : next;
    }
    if (typeof value === "function") return new Proxy(value, { apply: (...call) => spoil(() => Reflect.apply(...call)) });
    if (typeof value !== "object" || value === null) return value;
    if (seen.has(value)) return seen.get(value);
    const tag = tagOf(value), inner = (part) => perturb(part, seen);
    if (tag === "Promise") return value.then(safely);
    if (tag === "Date") return new Date(value.getTime() + 90061001);
    if (tag === "Set") return new value.constructor(Array.from(value, inner));
    if (tag === "Map") return new value.constructor(Array.from(value, ([key, part]) => [key, inner(part)]));
    if (ArrayBuffer.isView(value)) return Uint8Array.prototype.slice.call(value).map(inner);
    if (tag.endsWith("Generator")) {
      const next = value.next.bind(value);
      value.next = (sent) => inside(() => next(sent), safely, rethrow);
      return value;
    }
    if (tag !== "Array" && (tag !== "Object" || !isData(value))) return value;
    const copy = Object.setPrototypeOf(tag === "Array" ? [] : {}, Object.getPrototypeOf(value));
    seen.set(value, copy);
    // Of an iterator's step only the value may change, and of a JSX element only the text.
    const isElement = "props" in value && "type" in value, isStep = Object.keys(value).sort().join() === "done,value";
    for (const key of Reflect.ownKeys(value)) {
      const field = Object.getOwnPropertyDescriptor(value, key);
      if (isElement && key === "props" && field.value?.children !== undefined)
        field.value = { ...field.value, children: inner(field.value.children) };
      else if (!isElement && field.enumerable && "value" in field && !(isStep && key === "done")) field.value = inner(field.value);
      Object.defineProperty(copy, key, field);
    }
    return copy;
  };
  const safely = (value) => { try { return perturb(value); } catch { return value; } };
  const spoil = (body, how) => {
    if ((isNested() && how !== "always") || calls++ > ${MAX_SPOILED_CALLS}) return body();
    if (how === "skip") return undefined;
    return inside(body, safely, () => undefined);
  };
  return spoil;
}`;

export const javascript: Spoiler = {
  isSkipped: (target) => !hasResult(target),
  spoil,
  support: async (files) => files.map((file) => [file.path, support(file)]),
};

function spoil(target: SourceFunction): Edit[] {
  const edits = spoilResult(target);
  return edits.length > 0 ? [...edits, ...spoilResponses(target), ...skipWrappers(target)] : [];
}

/** A handler, or a function that builds a server, has its real results in the bodies of the responses that it sends. */
function spoilResponses({ body }: SourceFunction): Edit[] {
  if (/content-length/i.test(body.text)) return [];
  return descendants(body)
    .filter((node) => node.type === "CallExpression" && SENDS.test(dotted(node)))
    .flatMap((call) => argumentsOf(call).slice(0, 1))
    .filter(({ type }) => !FUNCTION.test(type) && type !== "Spread")
    .flatMap((sent) => [
      insertion(sent.from, "((sent) => ralphSpoil(() => sent, 'always'))("),
      insertion(endOf(sent), ")"),
    ]);
}

/** A function such as `debounce` returns one whose only effect is to call the function that it was given. */
function skipWrappers({ body, parameters }: SourceFunction): Edit[] {
  const callsParameter = (node: Node): boolean =>
    node.type === "CallExpression" && parameters.includes(dotted(node).replace(/\.(?:apply|call)$/, ""));
  return ownNodes(body)
    .flatMap((node) => (node.type === "ReturnStatement" ? functionsIn(node) : []))
    .filter((inner) => inner.parent.type === "ReturnStatement" && !hasResult(inner) && !callsBack(inner))
    .filter((inner) => descendants(inner.body).some(callsParameter))
    .map((inner) => insertion(inner.body.from + 1, 'if (ralphSpoil(() => false, "always")) return;'));
}

function spoilResult(target: SourceFunction): Edit[] {
  const { name, node, body } = target;
  const async = child(node, /^async$/) ? "async " : "";
  if (body.type !== "Block") {
    const arrow = child(node, /^Arrow$/);
    return arrow ? [insertion(endOf(arrow), ` ralphSpoil(${async}() =>`), insertion(endOf(node), ")")] : [];
  }
  const [start, end] = [body.from + (DIRECTIVES.exec(body.text)?.[0].length ?? 1), endOf(body) - 1];
  if (name === "constructor") return [insertion(end, ";Object.assign(this, ralphSpoil(() => ({ ...this })));")];
  if (!canMove(target)) return [];
  if (child(node, /^Star$/)) {
    if (/\bsuper\b/.test(body.text)) return [];
    const opening = `;return yield* ralphSpoil(() => (${async}function* () {`;
    return [insertion(start, opening), insertion(end, "}).apply(this, arguments));")];
  }
  if (!hasResult(target) && callsBack(target)) return [];
  return [
    insertion(start, `;return ralphSpoil(${async}() => {`),
    insertion(end, hasResult(target) ? "});" : '}, "skip");'),
  ];
}

/** In an inner function, a `var` with a parameter's name would hide it. A function that sets `this` up is a class. */
function canMove({ name, body, parameters }: SourceFunction): boolean {
  const hides = ({ type, text, children }: Node): boolean =>
    type === "VariableDeclaration" &&
    text.startsWith("var") &&
    children.some((part) => part.type === "VariableDefinition" && parameters.includes(part.text));
  return !ownNodes(body).some(hides) && !(/^[A-Z]/.test(name) && /\bthis\.\w+ =/.test(body.text));
}

function callsBack({ body, parameters }: SourceFunction): boolean {
  return parameters.some((name) => ANSWERS.test(name) || body.text.includes(`${name}(`));
}

/** While a module loads, its functions give true results, so that it loads. A script does its work at that time. */
function support({ path, root }: SpoiledFile): Edit[] {
  const signature = /tsx?$/.test(path) ? "<T,>(body: () => T, how?: string): T" : "(body, how)";
  const isLoaded = IS_SCRIPT.test(root.text) ? "true" : "ralphIsLoaded";
  const runtime = `
;var ralphIsLoaded = true;
function ralphSpoil${signature} {
  if (!${isLoaded}) return body();
  globalThis.ralphSpoil$ = globalThis.ralphSpoil$ || (${RUNTIME})(globalThis);
  return globalThis.ralphSpoil$(body, how);
}
`;
  return [insertion(/^#!.*\n/.exec(root.text)?.[0].length ?? 0, "// @ts-nocheck\n"), append(runtime)];
}
