import { posix } from "node:path";
import { type Edit, insertion } from "../../../core/edits.ts";
import { ancestors, joinPath } from "../../guard/paths.ts";
import { child, endOf, type Node } from "../../guard/syntax.ts";
import type { Tree } from "../../guard/tree.ts";
import type { SourceFunction } from "./functions.ts";
import { append, MAX_SPOILED_CALLS, type SpoiledFile, type Spoiler } from "./spoiler.ts";

const RALPH = "crate::ralph_spoil";
/** A closure cannot be declared to return these types, or there is nothing in them to change. */
const OPAQUE = /\bimpl\b|&(?:'\w+ )?\s*mut\b|^!$/;
const OUTSIDE_CRATE = /(?:^|\/)(?:build\.rs$|examples\/|benches\/)/;

/** A method of `Value` itself goes before that of a trait, so `Unknown` serves only types that are not `Spoil`. */
const RUNTIME = `
#[allow(warnings, unused, unreachable_pub, unused_extern_crates, unused_qualifications, missing_debug_implementations)]
mod ralph_spoil {
    extern crate std;
    use self::std::{cell::Cell, cmp::Ordering, collections::*, prelude::v1::*};

    self::std::thread_local!(static DEPTH: Cell<u32> = Cell::new(0); static CALLS: Cell<u64> = Cell::new(0));
    pub struct Call(pub bool);
    pub fn enter() -> Call {
        let is_outermost = DEPTH.with(|depth| depth.replace(depth.get() + 1)) == 0;
        Call(is_outermost && CALLS.with(|calls| calls.replace(calls.get() + 1)) < ${MAX_SPOILED_CALLS})
    }
    impl Drop for Call { fn drop(&mut self) { DEPTH.with(|depth| depth.set(depth.get() - 1)) } }
    pub fn run<T, F: FnOnce() -> T>(body: F) -> T { body() }

    pub trait Spoil { fn spoil(&mut self); }
    pub struct Value<'a, T>(pub &'a mut T);
    impl<T: Spoil> Value<'_, T> { pub fn ralph_spoil(self) { self.0.spoil() } }
    pub trait Unknown: Sized { fn ralph_spoil(self) {} }
    impl<T> Unknown for Value<'_, T> {}

    macro_rules! spoil { ($([$($generics:tt)*] $kind:ty),* => |$value:ident| $body:expr) => {
        $(impl<$($generics)*> Spoil for $kind { fn spoil(&mut self) { let $value = self; $body; } })*
    } }
    spoil!([] u8, [] u16, [] u32, [] u64, [] u128, [] usize => |n| *n = if *n > 1 { *n - 1 } else { *n + 1 });
    spoil!([] i8, [] i16, [] i32, [] i64, [] i128, [] isize => |n| *n = if *n > 1 || *n == -1 { *n - 1 } else { *n + 1 });
    spoil!([] f32, [] f64 => |n| *n = if n.is_normal() { *n / 2.0 } else { 1.0 });
    spoil!([] bool => |flag| *flag = !*flag);
    spoil!([] Ordering => |order| *order = if *order == Ordering::Less { Ordering::Greater } else { Ordering::Less });
    spoil!([] char => |letter| *letter = match *letter {
        'f' | 'F' => (*letter as u8 - 5) as char,
        'z' | 'Z' => (*letter as u8 - 19) as char,
        '9' => '1',
        '0'..='8' | 'a'..='y' | 'A'..='Y' => (*letter as u8 + 1) as char,
        other => self::std::char::from_u32(other as u32 ^ 1).unwrap_or('x'),
    });
    spoil!([] String => |text| {
        let next = |mut letter: char| { if letter.is_alphanumeric() { letter.spoil() } letter };
        let other: String = text.chars().map(next).collect();
        *text = if other == *text { "x".repeat(other.len().max(1)) } else { other }
    });
    spoil!([] &str => |text| { let mut other = text.to_string(); other.spoil(); *text = Box::leak(other.into_boxed_str()) });
    spoil!([] self::std::borrow::Cow<'_, str> => |text| text.to_mut().spoil());
    spoil!([] self::std::time::Duration => |time| *time = time.saturating_add(self::std::time::Duration::from_secs(1)));
    spoil!([T: Spoil] Box<T> => |inner| (**inner).spoil());
    spoil!([T: Spoil + Clone] &T => |inner| { let mut other = (**inner).clone(); other.spoil(); *inner = Box::leak(Box::new(other)) });
    spoil!([T: Spoil + Clone] &[T] => |items| { let mut other = items.to_vec(); other.spoil(); *items = other.leak() });
    spoil!([T: Spoil] Option<T>, [T: Spoil, E] Result<T, E>, [T: Spoil] Vec<T>, [T: Spoil] VecDeque<T>,
        [T: Spoil, const N: usize] [T; N] => |items| items.iter_mut().for_each(Spoil::spoil));
    spoil!([K, T: Spoil, S] HashMap<K, T, S>, [K, T: Spoil] BTreeMap<K, T> => |map| map.values_mut().for_each(Spoil::spoil));
    spoil!([A: Spoil, B: Spoil] (A, B) => |parts| (parts.0.spoil(), parts.1.spoil()));
    spoil!([A: Spoil, B: Spoil, C: Spoil] (A, B, C) => |parts| (parts.0.spoil(), parts.1.spoil(), parts.2.spoil()));
}
`;

export const rust: Spoiler = { isSkipped, spoil, support };

function isSkipped(target: SourceFunction): boolean {
  return /^(?:\(\)|(?:\w+::)*Result<\(\)[,>].*)$/s.test(resultOf(target));
}

function spoil(target: SourceFunction, path: string): Edit[] {
  const { name, node, body, parameters } = target;
  const result = resultOf(target);
  const isFixed = child(node, /^(?:const|async)$/) || child(body, /^InnerAttribute$/) || name === "drop";
  if (isFixed || OPAQUE.test(result) || OUTSIDE_CRATE.test(path)) return [];
  const start = (code: string): Edit[] => [
    insertion(node.from, "#[allow(unused, unused_qualifications)] "),
    insertion(body.from + 1, ` let ralph_call = ${RALPH}::enter(); ${code}`),
  ];
  if (name === "fmt" && /Formatter/.test(child(node, /^ParamList$/)?.text ?? "") && parameters[0])
    return start(`if ralph_call.0 { let _ = ${parameters[0]}.write_str("x"); }`);
  if (isSkipped(target)) return start(`if ralph_call.0 { return ${result === "()" ? "" : "Ok(())"}; }`);
  return [
    ...start(`let mut ralph_result = ${RALPH}::run::<${result}, _>(move || {`),
    insertion(endOf(body) - 1, `}); if ralph_call.0 { ${spoilValues(["ralph_result"])} } ralph_result `),
  ];
}

function resultOf({ node: { children } }: SourceFunction): string {
  const arrow = children.findIndex(({ type }) => type === "->");
  return arrow < 0 ? "()" : (children[arrow + 1]?.text ?? "!");
}

function spoilValues(places: string[]): string {
  return `use ${RALPH}::Unknown as _; ${places.map((place) => `${RALPH}::Value(&mut ${place}).ralph_spoil();`).join(" ")}`;
}

/** The runtime goes into the crate's root, so that all of its modules count their calls together. */
async function support(files: SpoiledFile[], tree: Tree): Promise<[string, Edit[]][]> {
  const withTypes = [...files, ...(await filesOfResultTypes(files, tree))];
  const edits = withTypes.map(({ path, root }): [string, Edit[]] => [path, root.children.flatMap(spoilType)]);
  for (const path of new Set(files.flatMap((file) => rootsOf(file.path, tree)))) edits.push([path, [append(RUNTIME)]]);
  return edits;
}

/** Finds the other files of the same crates that define a type which a spoiled function returns. */
async function filesOfResultTypes(files: SpoiledFile[], tree: Tree): Promise<Pick<SpoiledFile, "path" | "root">[]> {
  const types = files.flatMap(({ functions }) =>
    functions.flatMap((each) => resultOf(each).match(/\b[A-Z]\w*/g) ?? []),
  );
  if (types.length === 0) return [];
  const definition = new RegExp(`\\b(?:struct|enum) (?:${types.join("|")})\\b`);
  const crates = files.map(({ path }) => rootsOf(path, tree).join());
  const isOther = (path: string): boolean =>
    path.endsWith(".rs") && !files.some((file) => file.path === path) && crates.includes(rootsOf(path, tree).join());
  const found = await Promise.all(
    tree.paths.filter(isOther).map(async (path) => {
      const root = definition.test(await tree.text(path)) ? await tree.syntax(path) : null;
      return root && !OUTSIDE_CRATE.test(path) ? [{ path, root }] : [];
    }),
  );
  return found.flat();
}

function rootsOf(path: string, tree: Tree): string[] {
  if (posix.basename(posix.dirname(path)) === "bin") return [path];
  const rootsIn = (folder: string): string[] =>
    ["lib.rs", "main.rs"].map((name) => joinPath(folder, name)).filter((root) => tree.has(root));
  const roots = ancestors(path).flatMap(rootsIn);
  return roots.length > 0 ? roots : [path];
}

/** Makes a struct of the file spoil its fields, and an enum turn each variant that has no fields into the next. */
function spoilType(statement: Node): Edit[] {
  const item = (statement.type === "AttributeItem" && statement.children.at(-1)) || statement;
  const name = child(item, /^TypeIdentifier$/)?.text;
  const isPlain =
    !item.hasError &&
    !child(item, /^TypeParamList$/) &&
    !/\b(?:cfg|packed|deprecated)\b|: \[\w+\]|\bstr\b(?<!static str)/.test(statement.text);
  if (!/^(?:Struct|Enum)Item$/.test(item.type) || !isPlain) return [];
  const members = child(item, /List$/)?.children ?? [];
  const fields = members.flatMap((each) => child(each, /^FieldIdentifier$/)?.text ?? []);
  if (child(item, /^OrderedFieldDeclarationList$/) && members.length > 0) fields.push("0");
  const variants = members
    .filter((each) => each.type === "EnumVariant" && !child(each, /List$/))
    .map((each) => `Self::${child(each, /^Identifier$/)?.text}`);
  const turns = variants.map((each, at) => `${each} => *self = ${variants.at(at - 1)},`).join(" ");
  const body = `${spoilValues(fields.map((field) => `self.${field}`))} match self { ${turns} _ => {} }`;
  const code = ` #[allow(unused, unused_qualifications)] impl ${RALPH}::Spoil for ${name} { fn spoil(&mut self) { ${body} } }`;
  return [insertion(endOf(statement), code)];
}
