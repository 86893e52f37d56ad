import { type Edit, insertion } from "../../../core/edits.ts";
import { isAmong } from "../../guard/names.ts";
import { endOf } from "../../guard/syntax.ts";
import { functionsIn, hasResult, type SourceFunction } from "./functions.ts";
import { append, MAX_SPOILED_CALLS, type SpoiledFile, type Spoiler } from "./spoiler.ts";

/** The interpreter relies on the exact results and exceptions of these methods. */
const PROTOCOLS = `__new__ __del__ __getattr*__ __setattr__ __delattr__ __get__ __set__ __set_name__ __hash__ __*next__
  __*enter__ __*exit__ __*state__ __reduce*__ __*copy__ __*subclass*__ __class_getitem__ __dir__ __await__ __fspath__`;
const UNSAFE_DECORATOR = /contextmanager|overload|abstract|jit\b|fixture/;
/** A function that builds a web application has its results in the routes that it defines. */
const ROUTE = /^@\w+\.(?:route|get|post|put|patch|delete)\(/;

const RUNTIME = String.raw`
import cmath, collections, contextlib, contextvars, copy, dataclasses, datetime, enum, functools, inspect, itertools, json, numbers, re, sys, types

running, calls = sys.__dict__.setdefault("_ralph_spoil", (contextvars.ContextVar("running", default=()), itertools.count()))

class Inside:
    def __enter__(self):
        self.call = [True]
        self.token = running.set(self.call)
    def __exit__(self, *error):
        self.call.clear()
        running.reset(self.token)

def next_character(match):
    code = ord(match.group())
    if code > 127: return chr(code ^ 1)
    return str((code - 48) % 9 + 1) if code < 58 else chr(code + {"f": -5, "z": -19}.get(chr(code).lower(), 1))

def steps(generator):
    step, sent = generator.send, None
    while True:
        try:
            with Inside(): item = step(sent)
        except StopIteration as stop: return stop.value
        try: step, sent = generator.send, (yield safely(item))
        except BaseException as error: step, sent = generator.throw, error

async def async_steps(generator):
    while True:
        try:
            with Inside(): item = await generator.__anext__()
        except StopAsyncIteration: return
        yield safely(item)

def is_own(kind):
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or sys.base_prefix
    return dataclasses.is_dataclass(kind) or not (file.startswith(sys.base_prefix) or "-packages" in file)

def perturb(value, seen):
    kind, inner = type(value), lambda part: perturb(part, seen)
    if id(value) in seen: return seen[id(value)]
    if kind is bool: return not value
    if isinstance(value, enum.Enum):
        members = list(kind)
        return members[members.index(value) - 1]
    if isinstance(value, numbers.Integral) and value:
        return value * 2 if abs(value) == 1 else value - (1 if value > 0 else -1) * ((abs(value) + 7) // 8)
    if isinstance(value, numbers.Number): return value / 2 if value and cmath.isfinite(value) else kind(1)
    if kind is str and re.match(r"(?s)[\[{].*\w", value):
        with contextlib.suppress(ValueError): return json.dumps(perturb(json.loads(value), {}))
    if isinstance(value, str):
        other = re.sub(r"[a-zA-Z0-9]|[^\x00-\x7f]", next_character, value)
        return kind(other if other != value else "x" * (len(value) or 1))
    if kind in (bytes, bytearray): return kind(inner(value.decode("latin-1")), "latin-1")
    if isinstance(value, (datetime.date, datetime.timedelta)): return value + datetime.timedelta(1, 3661)
    if isinstance(value, tuple): return getattr(kind, "_make", kind)(map(inner, value))
    if kind in (set, frozenset): return kind(map(inner, value))
    if kind is types.GeneratorType: return steps(value)
    if kind is types.AsyncGeneratorType: return async_steps(value)
    if kind in (map, filter, zip, type(iter([])), type(iter(()))): return map(safely, value)
    if kind is types.FunctionType: return spoil("result")(value)
    if isinstance(value, (dict, list, collections.deque)):
        other = seen[id(value)] = copy.copy(value)
        for key in list(value) if isinstance(value, dict) else range(len(value)): other[key] = inner(value[key])
        return other
    if isinstance(value, (type, BaseException)) or not is_own(kind): return value
    other = seen[id(value)] = copy.copy(value)
    if other is not value: perturb_fields(other, seen)
    return other

def perturb_fields(value, seen):
    for name in [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]:
        if not name.startswith("__") and hasattr(value, name): object.__setattr__(value, name, perturb(getattr(value, name), seen))

def safely(value):
    try: return perturb(value, {})
    except Exception: return value

def spoil(how):
    def decorate(function):
        def is_spoiled():
            return (is_loaded or module == "__main__") and not running.get() and next(calls) < ${MAX_SPOILED_CALLS}
        def call(*args, **keywords):
            if not is_spoiled(): return function(*args, **keywords)
            if how == "skip": return None
            try:
                with Inside(): result = function(*args, **keywords)
                if how == "fields": perturb_fields(args[0], {})
            except Exception:
                # An IndexError from __getitem__ ends a loop.
                if function.__name__ == "__getitem__": raise
                return None
            return safely(result)
        async def call_async(*args, **keywords):
            if not is_spoiled(): return await function(*args, **keywords)
            if how == "skip": return None
            try:
                with Inside(): result = await function(*args, **keywords)
            except Exception: return None
            return safely(result)
        return functools.wraps(function)(call_async if inspect.iscoroutinefunction(function) else call)
    return decorate
`;

export const python: Spoiler = {
  isSkipped: (target) => !hasResult(target),
  spoil,
  support: async (files) => files.map((file) => [file.path, support(file)]),
};

/** The decorator goes below all others, so that it is given the plain function. */
function spoil(target: SourceFunction): Edit[] {
  const { name, node, parent } = target;
  if (node.type === "LambdaExpression") {
    const isNamed = parent.type === "AssignStatement";
    return isNamed ? [insertion(node.from, '_ralph["spoil"]("result")('), insertion(endOf(node), ")")] : [];
  }
  const isUnsafe = parent.children.some(({ type, text }) => type === "Decorator" && UNSAFE_DECORATOR.test(text));
  if (isUnsafe || isAmong(name, PROTOCOLS)) return [];
  const how = name.endsWith("init__") ? "fields" : hasResult(target) ? "result" : "skip";
  const before = parent.text.slice(0, node.from - parent.from);
  const routes = functionsIn(target.body).filter((each) => ROUTE.test(each.parent.text) && hasResult(each));
  return [
    insertion(node.from, `@_ralph["spoil"]("${how}")\n${before.slice(before.lastIndexOf("\n") + 1)}`),
    ...routes.flatMap(spoil),
  ];
}

/** The runtime has a namespace of its own. While the module loads, its functions give true results. */
function support({ root }: SpoiledFile): Edit[] {
  const first = root.children.find(({ text }) => !/^from\s+__future__\b/.test(text));
  const scope = '{"__name__": "ralph_spoil", "module": __name__, "is_loaded": False}';
  return [
    insertion(first?.from ?? 0, `_ralph = ${scope}; exec(${JSON.stringify(RUNTIME)}, _ralph)\n`),
    append('\n_ralph["is_loaded"] = True\n'),
  ];
}
