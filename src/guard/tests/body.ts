import {
  argumentsOf,
  type Bindings,
  BLOCK,
  CALL,
  child,
  descendants,
  dotted,
  LITERAL,
  MEMBER,
  NAME,
  type Node,
  resolve,
  shape,
  stringValue,
} from "../syntax.ts";
import { calledBy, isBare, type Strength, strengthOf } from "./assertions.ts";
import { fails, IF } from "./failure.ts";
import { better, conditionOf, type Fate, isFunction, loopedOver, type Place, walk, worse } from "./flow.ts";

/** A piece of a test, and the names and values in it. */
export interface Part {
  shape: string;
  words: ReadonlySet<string>;
}

export interface Assertion extends Part {
  fate: Fate;
  strength: Strength;
  bare?: boolean;
  /** The function whose result it is about, as a dotted name. */
  about?: string;
}

/** The rows of a table of cases, or null where they cannot be read. */
export type Table = Part[] | null;

/** What a function does when it runs, with the helpers that it calls. */
export interface Body {
  assertions: Assertion[];
  tables: Table[];
  /** The fate of its surest call to skip the test. */
  skips: Fate;
  /** Whether it calls anything but assertions. */
  acts: boolean;
}

const SKIPS =
  /^(?:(?:t|ctx|context|this|test|testContext|c)\.(?:skip|todo|fixme)|skip|pytest\.(?:skip|xfail|importorskip)|self\.skipTest|\w+\.Skip(?:f|Now)?|(?:unittest\.)?SkipTest|request\.(?:applymarker|node\.add_marker))$/;
const LIST = /^(?:ArrayExpression|TupleExpression|SetExpression|ObjectExpression|LiteralValue|BracketedTokens)$/;
const PRINTS = /^(?:console\.|print$)/;
const MAX_HELPERS_DEEP = 6;

/** Reads the functions of one file. */
export class Bodies {
  readonly #aliases: ReadonlySet<string>;
  readonly #helpers = new Map<Node, Body>();
  #depth = 0;

  constructor(aliases: ReadonlySet<string> = new Set()) {
    this.#aliases = aliases;
  }

  read(code: Node, outer: Bindings): Body {
    const body = emptyBody();
    const ownSkips = new Set(child(code, /^ParamList$/)?.children.map(({ text }) => `${text}.skip`));
    const counted = new Set<Node>();
    walk(blockOf(code), { fate: "runs", bindings: outer }, (node, place) => {
      const name = node.type === "RaiseStatement" ? dotted(node.children[1]) : CALL.test(node.type) ? dotted(node) : "";
      if (SKIPS.test(name) || ownSkips.has(name)) {
        const fate = place.fate === "swallowed" ? "runs" : place.fate;
        body.skips = better(body.skips, name.endsWith("importorskip") ? worse(fate, "maybe") : fate);
      }
      const rows = loopedOver(node);
      if (rows && place.fate !== "never") body.tables.push(tableOf(rows, place.bindings));
      if (counted.has(node)) return true;
      if (this.#addAssertions(body, node, place)) for (const piece of piecesOf(node)) counted.add(piece);
      else if (CALL.test(node.type) && place.fate !== "never" && !PRINTS.test(name)) body.acts = true;
      return true;
    });
    body.assertions = [...new Map(body.assertions.map((each) => [`${each.fate} ${each.shape}`, each])).values()];
    return body;
  }

  /** False where the node is neither an assertion nor the use of a helper that asserts or skips. */
  #addAssertions(body: Body, node: Node, { fate, bindings }: Place): boolean {
    const helper = this.#helper(CALL.test(node.type) ? (node.children[0] ?? node) : node, bindings);
    if (helper) {
      for (const each of helper.assertions) body.assertions.push({ ...each, fate: worse(each.fate, fate) });
      if (helper.assertions.some(isFirm)) body.assertions.push({ ...partOf(node), fate, strength: "firm" });
      body.skips = better(body.skips, worse(helper.skips, fate));
      body.acts ||= helper.acts;
      return true;
    }
    const strength = strengthOf(node, bindings, this.#aliases);
    if (!strength) return false;
    const claim = (IF.test(node.type) && conditionOf(node)) || node;
    body.assertions.push({ ...partOf(claim), fate, strength, bare: isBare(node), about: calledBy(node, bindings) });
    return true;
  }

  #helper(reference: Node, bindings: Bindings): Body | null {
    const isOwn = MEMBER.test(reference.type) && /^(?:self|cls|helpers?|utils?)\.\w+$/.test(reference.text);
    const code = isOwn
      ? bindings.get(reference.children.at(-1)?.text ?? "")
      : NAME.test(reference.type)
        ? bindings.get(reference.text)
        : undefined;
    if (!code || !isFunction(code) || this.#depth > MAX_HELPERS_DEEP) return null;
    if (!this.#helpers.has(code)) {
      // Stands in while the helper is read, in case it calls itself.
      this.#helpers.set(code, emptyBody());
      this.#depth++;
      this.#helpers.set(code, this.read(code, bindings));
      this.#depth--;
    }
    const body = this.#helpers.get(code);
    return body && (body.assertions.length > 0 || body.skips !== "never") ? body : null;
  }
}

function emptyBody(): Body {
  return { assertions: [], tables: [], skips: "never", acts: false };
}

/** What belongs to an assertion and is not another: the links of `expect(a).not.toBe(b)`, or the failure in an `if`. */
function piecesOf(assertion: Node): Node[] {
  if (IF.test(assertion.type)) return descendants(assertion).filter(fails);
  const links: Node[] = [];
  for (let link = assertion.children[0]; link; link = link.children[0]) {
    if (!CALL.test(link.type) || dotted(link).startsWith("expect")) links.push(link);
  }
  return links;
}

export function isFirm({ fate, strength }: Assertion): boolean {
  return fate === "runs" && strength === "firm";
}

export function blockOf(code: Node): Node {
  return isFunction(code) ? (child(code, BLOCK) ?? code.children.at(-1) ?? code) : code;
}

export function tableOf(reference: Node, bindings: Bindings, depth = 0): Table {
  const node = resolve(reference, bindings);
  const [first, last] = [node.children[0], node.children.at(-1)];
  const inner = (part: Node | undefined): Table => (part && depth < 5 ? tableOf(part, bindings, depth + 1) : null);
  if (LIST.test(node.type)) {
    const isSpread = node.children.some(({ type }) => type === "Spread");
    return isSpread
      ? null
      : node.children.filter(({ text }) => !/^pytest\.param\(.*\b(?:skip|xfail)/s.test(text)).map(partOf);
  }
  if (node.type === "String" && node.text.includes("|")) {
    return node.text
      .split("\n")
      .filter((line) => line.includes("${"))
      .map((line) => ({ shape: line.replace(/\s/g, ""), words: new Set(line.match(/\w+/g)) }));
  }
  if (/\.(?:filter|slice)$/.test(dotted(node))) return inner(first?.children[0]) && [];
  if (last?.type === "Subscript" && last.text.includes(":")) return inner(first) && [];
  if (/^(?:Object\.(?:entries|values)|enumerate)$/.test(dotted(node))) return inner(argumentsOf(node)[0]);
  if (/^(?:TypedLiteral|MacroInvocation|ReferenceExpression)$/.test(node.type)) return inner(last);
  return node.children[1]?.text === "as" ? inner(first) : null;
}

export function partOf(node: Node): Part {
  return { shape: shape(node), words: wordsOf(node) };
}

/** Names as they are, and values after a `=`. With bindings, also the words of what the names stand for. */
export function wordsOf(code: Node, bindings?: Bindings, words = new Set<string>()): Set<string> {
  for (const node of descendants(code)) {
    if (node.type === "String") words.add(`=${stringValue(node)}`);
    else if (LITERAL.test(node.type) || /^-\d+$/.test(node.text)) words.add(`=${node.text}`);
    else if (
      /^(?:VariableName|Identifier|Property(?:Name|Definition)|(?:Field|Type)(?:Name|Identifier)|JSXIdentifier)$/.test(
        node.type,
      ) &&
      !words.has(node.text)
    ) {
      words.add(node.text);
      const value = NAME.test(node.type) && bindings?.get(node.text);
      if (value && words.size < 2000) wordsOf(value, bindings, words);
    }
  }
  return words;
}
