import { type Bindings, child, descendants, type Node, nameOf } from "../syntax.ts";
import { Bodies } from "./body.ts";
import { enter } from "./flow.ts";
import {
  type Disabled,
  EXPECTED_TO_FAIL,
  makeTest,
  SKIPPED,
  type Source,
  strongest,
  type Test,
  type TestFile,
} from "./model.ts";
import { rowOfText } from "./parts.ts";

const TEST = /^#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck)\b/;
/** With rstest and test-case, such an attribute is a row of a table. */
const ROW = /^#\[(?:\w+::)*(?:test_)?case\b/;
const ONLY_FOR_TESTS = /^#\[cfg\((?:all\((?:[^()]*,)?)?test[,)]/;

/** Returns whether a node is a Rust item that only a build of the tests has. */
export function isTestItem({ children }: Node): boolean {
  return children.some(
    ({ type, text }) => type === "Attribute" && (TEST.test(text) || ONLY_FOR_TESTS.test(text.replace(/\s/g, ""))),
  );
}

export function readRust({ path, root, imported }: Source): TestFile {
  const bodies = new Bodies();
  const tests: Test[] = [];
  const search = (block: Node, suites: string[], outer: Bindings, inherited: Disabled | null): void => {
    // Only the tests' own functions are helpers. The rest of the file is what they test.
    const bindings = suites.length > 0 || /(?:^|\/)tests(?:\/|\.rs)/.test(path) ? enter(block, outer) : outer;
    const whole = strongest(
      inherited,
      ...block.children.filter(({ type }) => type === "InnerAttribute").map(disabledBy),
    );
    for (const statement of block.children) {
      const attributes = statement.children.filter(({ type }) => type === "Attribute");
      const item = statement.type === "AttributeItem" ? (statement.children.at(-1) ?? statement) : statement;
      const disabled = strongest(whole, ...attributes.map(disabledBy));
      const members = child(item, /^DeclarationList$/);
      if (item.type === "ModItem" && members) search(members, [...suites, nameOf(item)], bindings, disabled);
      if (item.type === "FunctionItem" && attributes.some(({ text }) => TEST.test(text))) {
        const rows = attributes.flatMap(({ text }) => (ROW.test(text) ? rowOfText(text) : []));
        const tables = rows.length > 0 ? [rows] : [];
        tests.push(makeTest(bodies, { path, title: nameOf(item), suites, code: item, bindings, disabled, tables }));
      }
    }
  };
  search(root, [], imported, null);
  const shadows = descendants(root).filter(
    ({ type, text }) => type === "MacroDefinition" && /^macro_rules!\s*assert(?:_eq|_ne)?\b/.test(text),
  );
  return { tests, bypasses: shadows.map(() => "replaces an `assert` macro with a stand-in") };
}

function disabledBy({ text }: Node): Disabled | null {
  const attribute = text.replace(/^#!?\[|\]$|\s/g, "");
  if (/^ignore|^cfg_attr\(.*,ignore/.test(attribute)) return SKIPPED;
  if (attribute.startsWith("should_panic")) return { ...EXPECTED_TO_FAIL, always: false };
  if (!attribute.startsWith("cfg(") || attribute === "cfg(test)") return null;
  return { how: "put behind a `cfg`", always: /any\(\)|not\(test\)|false/i.test(attribute) };
}

/** Lists the modules that a file brings in from other files on every build of the tests. */
export function modulesOf(text: string): string[] {
  const declarations = text.matchAll(/^((?:[ \t]*#\[.*\]\s*)*)[ \t]*(?:pub\S* )?mod (\w+);/gm);
  return [...declarations].flatMap(([, attributes = "", name = ""]) =>
    /cfg\((?!test\))/.test(attributes) ? [] : name,
  );
}

/** Cuts off the tests at the end of a Rust file. */
export function withoutTests(text: string): string {
  return text.split(/#\[(?:cfg\(test\)\]\s*mod \w+\s*\{|test\])/)[0] ?? "";
}
