import { isAmong } from "../names.ts";
import { type Bindings, BLOCK, CALL, child, descendants, dotted, MEMBER, NAME, type Node } from "../syntax.ts";
import { calledBy, isBare, type Strength, strengthOf } from "./assertions.ts";
import { fails, IF } from "./failure.ts";
import { better, conditionOf, isFunction, loopedOver, type Place, type Reachability, walk, worse } from "./flow.ts";
import { type Part, partOf, type Table, tableOf } from "./parts.ts";

export interface Assertion extends Part {
  reachability: Reachability;
  strength: Strength;
  bare?: boolean;
  /** The assertion is about the result of the function with this dotted name. */
  about?: string;
}

/** A body sums up what a function does when it runs, including the helpers that it calls. */
export interface Body {
  assertions: Assertion[];
  tables: Table[];
  /** `skips` is the reachability of any call that skips the test. */
  skips: Reachability;
  /** The flag is set if the function calls anything but assertions. */
  callsCode: boolean;
}

const SKIPS = `skip t.skip t.todo ctx.skip context.skip this.skip test.skip test.fixme
  pytest.skip pytest.xfail pytest.importorskip self.skipTest *SkipTest request.applymarker request.node.add_marker`;
const GO_SKIPS = /^\w+\.Skip(?:f|Now)?$/;
const PRINTS = "console.* print";
const MAX_HELPERS_DEEP = 6;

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
    walk(blockOf(code), { reachability: "runs", bindings: outer }, (node, place) => {
      const name = node.type === "RaiseStatement" ? dotted(node.children[1]) : CALL.test(node.type) ? dotted(node) : "";
      if (isAmong(name, SKIPS) || GO_SKIPS.test(name) || ownSkips.has(name)) {
        const reachability = place.reachability === "swallowed" ? "runs" : place.reachability;
        body.skips = better(body.skips, name.endsWith("importorskip") ? worse(reachability, "maybe") : reachability);
      }
      const rows = loopedOver(node);
      if (rows && place.reachability !== "never") body.tables.push(tableOf(rows, place.bindings));
      if (counted.has(node)) return true;
      if (this.#addAssertions(body, node, place)) for (const piece of piecesOf(node)) counted.add(piece);
      else if (CALL.test(node.type) && place.reachability !== "never" && !isAmong(name, PRINTS)) body.callsCode = true;
      return true;
    });
    body.assertions = [
      ...new Map(body.assertions.map((each) => [`${each.reachability} ${each.shape}`, each])).values(),
    ];
    return body;
  }

  /** Returns false if the node is neither an assertion nor the use of a helper that asserts or skips. */
  #addAssertions(body: Body, node: Node, { reachability, bindings }: Place): boolean {
    const helper = this.#helper(CALL.test(node.type) ? (node.children[0] ?? node) : node, bindings);
    if (helper) {
      for (const each of helper.assertions)
        body.assertions.push({ ...each, reachability: worse(each.reachability, reachability) });
      if (helper.assertions.some(isFirm)) body.assertions.push({ ...partOf(node), reachability, strength: "firm" });
      body.skips = better(body.skips, worse(helper.skips, reachability));
      body.callsCode ||= helper.callsCode;
      return true;
    }
    const strength = strengthOf(node, bindings, this.#aliases);
    if (!strength) return false;
    const asserted = (IF.test(node.type) && conditionOf(node)) || node;
    body.assertions.push({
      ...partOf(asserted),
      reachability,
      strength,
      bare: isBare(node),
      about: calledBy(node, bindings),
    });
    return true;
  }

  #helper(reference: Node, bindings: Bindings): Body | null {
    const isOwn = MEMBER.test(reference.type) && /^(?:self|cls|helpers?|utils?)\.\w+$/.test(reference.text);
    const name = isOwn ? reference.children.at(-1) : reference;
    const code = name && (isOwn || NAME.test(name.type)) && bindings.get(name.text);
    if (!code || !isFunction(code) || this.#depth > MAX_HELPERS_DEEP) return null;
    if (!this.#helpers.has(code)) {
      // An empty body holds the place while the helper is read, in case the helper calls itself.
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
  return { assertions: [], tables: [], skips: "never", callsCode: false };
}

/** Lists the nodes that are part of an assertion: the links of `expect(a).not.toBe(b)`, or the failure in an `if`. */
function piecesOf(assertion: Node): Node[] {
  if (IF.test(assertion.type)) return descendants(assertion).filter(fails);
  const links: Node[] = [];
  for (let link = assertion.children[0]; link; link = link.children[0]) {
    if (!CALL.test(link.type) || dotted(link).startsWith("expect")) links.push(link);
  }
  return links;
}

export function isFirm({ reachability, strength }: Assertion): boolean {
  return reachability === "runs" && strength === "firm";
}

export function blockOf(code: Node): Node {
  return isFunction(code) ? (child(code, BLOCK) ?? code.children.at(-1) ?? code) : code;
}
