import { argumentsOf, BLOCK, CALL, child, descendants, dotted, type Node } from "../syntax.ts";

export const IF = /^If(?:Statement|Expression)$/;

const EXIT = /^(?:(?:process|sys|os|pytest)\.(?:_?exit|Exit|reallyExit)|exit|quit|(?:std::)?process::\.exit)$/;

const FAILS =
  /^(?:(?:assert|expect|pytest|self|t)\.(?:fail|unreachable)|fail|panic|\w+\.(?:Errorf?|Fatalf?|Fail(?:Now)?))$/;

/** Whether a statement fails a test outright. */
export function fails(statement: Node): boolean {
  const node = /^Expr\w*Statement$/.test(statement.type) ? (statement.children[0] ?? statement) : statement;
  if (/^(?:Throw|Raise)Statement$/.test(node.type)) return !/Skip|SystemExit\(0?\)/.test(node.text);
  if (/^process\.exitCode\s*=\s*[1-9]/.test(node.text)) return true;
  return (
    CALL.test(node.type) &&
    ((FAILS.test(dotted(node)) && !/^(?:fmt|errors|err)\./.test(node.text)) ||
      (EXIT.test(dotted(node)) && !exitsWell(node)))
  );
}

export function exitsWell(node: Node): boolean {
  if (node.type === "RaiseStatement") return /SystemExit(?:\(0?\))?$/.test(node.text.trim());
  return CALL.test(node.type) && EXIT.test(dotted(node)) && (argumentsOf(node).at(-1)?.text ?? "0") === "0";
}

/** An `if` that fails a test is an assertion, written out. */
export function isCheck(node: Node): boolean {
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
    const isCall =
      CALL.test(node.type) &&
      /^(?:assert|expect|self\.assert|t\.(?!diagnostic|log|skip|todo|pass)|done$|reject$)|\.push$|\.append$/.test(
        dotted(node),
      );
    return (
      isCall || node.type === "AssertStatement" || fails(node) || /^(?:fail\w*|errors?)\s*(?:\+\+|\+=)/.test(node.text)
    );
  });
}
