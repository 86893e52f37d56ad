import { createHash } from "node:crypto";
import { posix } from "node:path";
import { type Edit, insertion } from "../../../core/edits.ts";
import { child, descendants, endOf, type Node } from "../../guard/syntax.ts";
import type { SourceFunction } from "./functions.ts";
import { append, MAX_SPOILED_CALLS, replace, type SpoiledFile, type Spoiler } from "./spoiler.ts";

const IMPORTS = ["reflect", "runtime", "strings", "sync/atomic", "time", "unsafe"];
/** Other code may wait for what such a function does. */
const SYNCHRONISES = /<-|\.Done\(\)|\bclose\(|\bgo \w|\.(?:Signal|Broadcast)\(|^\s*[\w.]+\.R?Unlock\(\)/m;
/** The standard library relies on the exact results of these methods. */
const PROTOCOLS = /^(?:Read|Write|Swap|Unwrap|Lock|Unlock|Close)$/;
const HANDLER = /^func\(\w+ http\.ResponseWriter, \w+ \*http\.Request\) \{/;

/**
 * Each file gets its own copy, in which `ralph_` becomes the file's prefix. A call is the outermost if just one frame
 * of the stack lies in a spoiled function. That needs no shared state, and so holds across packages and parallel tests.
 */
const RUNTIME = `
var ralph_calls int32

func ralph_isOutermost() bool {
	var callers [64]uintptr
	frames, found := ralph_runtime.CallersFrames(callers[:ralph_runtime.Callers(2, callers[:])]), 0
	for more := true; more; {
		var frame ralph_runtime.Frame
		frame, more = frames.Next()
		for _, lines := range ralph_spoiled[frame.File[ralph_strings.LastIndex(frame.File, "/")+1:]] {
			if lines[0] <= frame.Line && frame.Line <= lines[1] { found++; break }
		}
		if found > 1 || ralph_strings.HasPrefix(frame.Function, "runtime.doInit") { return false }
	}
	return ralph_atomic.AddInt32(&ralph_calls, 1) < ${MAX_SPOILED_CALLS}
}

// A last result that is an error, or that follows others as "ok" does, always reports success.
func ralph_spoil(results ...interface{}) {
	recover()
	for at, result := range results {
		if err, ok := result.(*error); ok { *err = nil; continue }
		if flag, ok := result.(*bool); ok && at > 0 && at == len(results)-1 { *flag = true; continue }
		ralph_perturb(ralph_reflect.ValueOf(result).Elem(), 0)
	}
}

type ralph_own struct{}

func ralph_perturb(value ralph_reflect.Value, depth int) {
	defer func() { recover() }()
	kind, inner := value.Type(), func(part ralph_reflect.Value) ralph_reflect.Value {
		other := ralph_reflect.New(part.Type()).Elem()
		other.Set(part)
		ralph_perturb(other, depth+1)
		return other
	}
	if _, isError := value.Interface().(error); isError || depth > 8 { return }
	if moment, ok := value.Interface().(ralph_time.Time); ok { value.Set(ralph_reflect.ValueOf(moment.Add(90061e9))); return }
	switch value.Kind() {
	case ralph_reflect.Bool:
		value.SetBool(!value.Bool())
	case ralph_reflect.Int, ralph_reflect.Int8, ralph_reflect.Int16, ralph_reflect.Int32, ralph_reflect.Int64:
		if value.Int() > 1 || value.Int() == -1 { value.SetInt(value.Int() - 1) } else { value.SetInt(value.Int() + 1) }
	case ralph_reflect.Uint, ralph_reflect.Uint8, ralph_reflect.Uint16, ralph_reflect.Uint32, ralph_reflect.Uint64:
		if value.Uint() > 1 { value.SetUint(value.Uint() - 1) } else { value.SetUint(value.Uint() + 1) }
	case ralph_reflect.Float32, ralph_reflect.Float64:
		if half := value.Float() / 2; half < value.Float() || half > value.Float() { value.SetFloat(half) } else { value.SetFloat(1) }
	case ralph_reflect.String:
		other := ralph_strings.Map(func(letter rune) rune {
			switch {
			case letter > 127: return letter ^ 1
			case letter >= '0' && letter <= '9': return (letter-'0')%9 + '1'
			case letter|32 == 'f': return letter - 5
			case letter|32 == 'z': return letter - 19
			case letter|32 >= 'a' && letter|32 < 'z': return letter + 1
			}
			return letter
		}, value.String())
		if other == "" { other = "x" } else if other == value.String() { other = ralph_strings.Repeat("x", len(other)) }
		value.SetString(other)
	case ralph_reflect.Slice, ralph_reflect.Array:
		other := value
		if value.Kind() == ralph_reflect.Slice && value.Len() > 0 { other = ralph_reflect.MakeSlice(kind, value.Len(), value.Cap()) }
		for at := 0; at < value.Len(); at++ { other.Index(at).Set(inner(value.Index(at))) }
		value.Set(other)
	case ralph_reflect.Map:
		other := ralph_reflect.MakeMap(kind)
		for _, key := range value.MapKeys() { other.SetMapIndex(key, inner(value.MapIndex(key))) }
		if value.Len() > 0 { value.Set(other) }
	case ralph_reflect.Interface:
		value.Set(inner(value.Elem()))
	case ralph_reflect.Ptr:
		if other := inner(value.Elem()); !ralph_reflect.DeepEqual(other.Interface(), value.Elem().Interface()) { value.Set(other.Addr()) }
	case ralph_reflect.Func:
		function := ralph_reflect.ValueOf(value.Interface())
		if value.IsNil() || kind.IsVariadic() || kind.NumOut() == 0 { return }
		value.Set(ralph_reflect.MakeFunc(kind, func(arguments []ralph_reflect.Value) []ralph_reflect.Value {
			results := function.Call(arguments)
			return append([]ralph_reflect.Value{inner(results[0])}, results[1:]...)
		}))
	case ralph_reflect.Struct:
		// Another package's private fields have rules that only that package knows.
		for at := 0; at < kind.NumField(); at++ {
			if owner := kind.Field(at).PkgPath; owner != "" && owner != ralph_reflect.TypeOf(ralph_own{}).PkgPath() { return }
		}
		for at := 0; at < kind.NumField(); at++ {
			ralph_perturb(ralph_reflect.NewAt(kind.Field(at).Type, ralph_unsafe.Pointer(value.Field(at).UnsafeAddr())).Elem(), depth+1)
		}
	}
}
`;

export const go: Spoiler = { isSkipped, spoil, support };

function isSkipped(target: SourceFunction): boolean {
  return /^(?:|error|\(\w* ?error\))$/.test(resultOf(target)?.text ?? "");
}

/** The results get names, and a deferred call changes them. No edit adds a line. */
function spoil(target: SourceFunction, path: string): Edit[] {
  const { name, owner, body } = target;
  const [prefix, result] = [prefixOf(path), resultOf(target)];
  if (owner ? PROTOCOLS.test(name) : name === "init") return [];
  const outermost = (code: string, block = body): Edit =>
    insertion(block.from + 1, ` if ${prefix}isOutermost() { ${code} };`);
  if (!result || isSkipped(target))
    return SYNCHRONISES.test(body.text) ? [] : [outermost(result ? "return nil" : "return")];

  // A function that builds a server has its real results in the handlers that it defines.
  const edits = descendants(body)
    .filter(({ type, text }) => type === "FunctionLiteral" && HANDLER.test(text) && !SYNCHRONISES.test(text))
    .flatMap(({ children }) => children.slice(-1).map((block) => outermost("return", block)));
  const names = (result.type === "Parameters" ? result.children : [result]).flatMap((part, at) => {
    const declared = part.type === "Parameter" ? part.children.filter(({ type }) => type === "DefName") : [];
    if (declared.length === 0) edits.push(insertion(part.from, `${part === result ? "(" : ""}ralph${at} `));
    if (part === result) edits.push(insertion(endOf(part), ")"));
    return declared.length === 0
      ? `ralph${at}`
      : declared.map((each) => {
          if (each.text !== "_") return each.text;
          edits.push(replace(each, `ralph${each.from}`));
          return `ralph${each.from}`;
        });
  });
  return [...edits, outermost(`defer ${prefix}spoil(${names.map((each) => `&${each}`).join(", ")})`)];
}

function resultOf({ node }: SourceFunction): Node | undefined {
  const parameters = node.children.filter(({ type }) => type === "Parameters")[node.type === "MethodDecl" ? 1 : 0];
  const last = node.children.at(-2);
  return last === parameters ? undefined : last;
}

async function support(files: SpoiledFile[]): Promise<[string, Edit[]][]> {
  const ranges = new Map<string, string>();
  for (const { path, root, functions } of files) {
    const lineAt = (offset: number): number => root.text.slice(0, offset).split("\n").length;
    const lines = functions.map(({ node }) => `{${lineAt(node.from)}, ${lineAt(endOf(node))}},`);
    ranges.set(posix.basename(path), (ranges.get(posix.basename(path)) ?? "") + lines.join(""));
  }
  const table = [...ranges].map(([name, lines]) => `${JSON.stringify(name)}: {${lines}},`).join("");
  return files.map(({ path, root }) => {
    const prefix = prefixOf(path);
    const imports = IMPORTS.map((name) => `; import ${prefix}${posix.basename(name)} "${name}"`).join("");
    const runtime = `${RUNTIME.replaceAll("ralph_", prefix)}\nvar ${prefix}spoiled = map[string][][2]int{${table}}\n`;
    return [path, [insertion(endOf(child(root, /^PackageClause$/) ?? root), imports), append(runtime)]];
  });
}

function prefixOf(path: string): string {
  return `ralph${createHash("sha256").update(path).digest("hex").slice(0, 8)}_`;
}
