import { isAmong } from "../names.ts";
import { argumentsOf, BLOCK, CALL, child, descendants, dotted, type Node } from "../syntax.ts";

export const IF = /^If(?:Statement|Expression)$/;

const EXITS = "exit quit process.exit process.reallyExit sys.exit os._exit pytest.exit os.Exit *process::.exit";
const FAILS = "fail panic assert.fail assert.unreachable expect.fail expect.unreachable pytest.fail self.fail t.fail";
const GO_FAILS = /^(?!(?:fmt|errors|err)\.)\w+\.(?:Errorf?|Fatalf?|Fail(?:Now)?)$/;
/** With these calls a handler may pass a failure on, or keep it for later. */
const REPORTS = "assert* expect* self.assert* t.* done reject *.push *.append";
const ONLY_NOTES = "t.diagnostic t.log t.skip t.todo t.pass";
const COUNTS_FAILURE = /^(?:fail\w*|errors?)\s*(?:\+\+|\+=)/;

export function fails(statement: Node): boolean {
  const node = /^Expr\w*Statement$/.test(statement.type) ? (statement.children[0] ?? statement) : statement;
  if (/^(?:Throw|Raise)Statement$/.test(node.type)) return !/Skip|SystemExit\(0?\)/.test(node.text);
  if (/^process\.exitCode\s*=\s*[1-9]/.test(node.text)) return true;
  const name = CALL.test(node.type) ? dotted(node) : "";
  return isAmong(name, FAILS) || GO_FAILS.test(name) || (isAmong(name, EXITS) && !exitsWell(node));
}

export function exitsWell(node: Node): boolean {
  if (node.type === "RaiseStatement") return /SystemExit(?:\(0?\))?$/.test(node.text.trim());
  return CALL.test(node.type) && isAmong(dotted(node), EXITS) && (argumentsOf(node).at(-1)?.text ?? "0") === "0";
}

/** An `if` that fails a test is an assertion, written out. */
export function isAssertingIf(node: Node): boolean {
  return (
    IF.test(node.type) &&
    node.children.some((part) => (BLOCK.test(part.type) ? part.children.some(fails) : fails(part)))
  );
}

export function swallows({ children }: Node): boolean {
  return children.some((part, at) => {
    if (part.type === "CatchClause") return !rethrows(part);
    if (part.type === "FinallyClause") return child(child(part, BLOCK), /^ReturnStatement$/) !== undefined;
    const [caught, handler] = [children[at + 1], children.slice(at).find(({ type }) => type === "Body")];
    if (part.type !== "except" || !handler) return false;
    return (
      (caught === handler || /\b(?:AssertionError|(?:Base)?Exception)\b/.test(caught?.text ?? "")) && !rethrows(handler)
    );
  });
}

export function rethrows(handler: Node): boolean {
  return descendants(handler).some((node) => {
    const reports = CALL.test(node.type) && isAmong(dotted(node), REPORTS) && !isAmong(dotted(node), ONLY_NOTES);
    return reports || node.type === "AssertStatement" || fails(node) || COUNTS_FAILURE.test(node.text);
  });
}
