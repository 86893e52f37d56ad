import { anyOf } from "../names.ts";

export type Shell =
  | { kind: "command"; words: string[] }
  | { kind: "list" | "pipe"; parts: Shell[] }
  | { kind: "&&" | "||"; left: Shell; right: Shell }
  | { kind: "!" | "&" | "subshell"; body: Shell }
  | { kind: "if"; condition: Shell; yes: Shell; no: Shell }
  | { kind: "for"; name: string; values: string[]; body: Shell }
  | { kind: "function"; name: string; body: Shell };

const SINGLE_QUOTED = /'[^']*'/;
/** A `$(…)` inside may hold quotes of its own. */
const DOUBLE_QUOTED = /"(?:\$\([^()]*\)|\\.|[^"\\])*"?/;
const SUBSTITUTION = /\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`/;
const CHARACTER = /\\.|[^\s;&|()<>]/;
const WORD = `(?:${anyOf([SINGLE_QUOTED, DOUBLE_QUOTED, SUBSTITUTION, CHARACTER]).source})+`;
const COMMENT = /#[^\n]*/.source;
const REDIRECTION = `${/[\d&]?[<>]+&?[ \t]*/.source}(?:${WORD})?`;
const CONTROL = /&&|\|\||[;&|()\n]/.source;
const TOKEN = new RegExp([COMMENT, REDIRECTION, CONTROL, WORD].join("|"), "gs");
const HERE_DOCUMENT = /<<-?\s*(["']?)(\w+)\1([^\n]*)\n.*?^\s*\2$/gms;
const CLOSER = /^(?:then|elif|else|fi|do|done|esac|[})])$/;
const OPERATOR = new RegExp(`^(?:${CONTROL})$`);
const MAX_TOKENS = 5000;
const MAX_DEPTH = 50;
const NOTHING: Shell = { kind: "list", parts: [] };

/** Enough of the shell's grammar to tell which commands decide a script's exit code. Words keep their quotes. */
export function parseShell(script: string): Shell {
  const tokens = (script.replaceAll("\\\n", " ").replace(HERE_DOCUMENT, "$3").match(TOKEN) ?? [])
    .filter((token) => !/^(?:#|[\d&]?[<>])/.test(token))
    .slice(0, MAX_TOKENS);
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;

  let depth = 0;

  function list(): Shell {
    const parts: Shell[] = [];
    if (++depth > MAX_DEPTH) tokens.length = 0;
    while (tokens[0] !== undefined && !CLOSER.test(tokens[0])) {
      if (take(";") || take("\n")) continue;
      const body = andOr();
      parts.push(take("&") ? { kind: "&", body } : body);
    }
    depth--;
    return { kind: "list", parts };
  }

  function listUntil(closer: string): Shell {
    const body = list();
    take(closer);
    return body;
  }

  function andOr(): Shell {
    let left = pipe();
    for (let kind = tokens[0]; kind === "&&" || kind === "||"; kind = tokens[0]) {
      tokens.shift();
      left = { kind, left, right: pipe() };
    }
    return left;
  }

  function pipe(): Shell {
    if (take("!")) return { kind: "!", body: pipe() };
    const parts = [command()];
    while (take("|")) parts.push(command());
    return { kind: "pipe", parts };
  }

  function conditional(): Shell {
    const [condition, yes] = [listUntil("then"), list()];
    if (take("elif")) return { kind: "if", condition, yes, no: conditional() };
    take("else");
    return { kind: "if", condition, yes, no: listUntil("fi") };
  }

  function words(): string[] {
    const end = tokens.findIndex((token) => OPERATOR.test(token));
    return tokens.splice(0, end < 0 ? tokens.length : end);
  }

  function command(): Shell {
    while (take("\n"));
    if (take("(")) return { kind: "subshell", body: listUntil(")") };
    if (take("{")) return listUntil("}");
    if (take("if")) return conditional();
    if (take("while")) return { kind: "if", condition: listUntil("do"), yes: listUntil("done"), no: NOTHING };
    if (take("for")) {
      const [name = "", , ...values] = words();
      listUntil("do");
      return { kind: "for", name, values, body: listUntil("done") };
    }
    if (take("case")) {
      tokens.splice(0, tokens.indexOf("esac") + 1);
      return NOTHING;
    }
    if (take("function") || (tokens[1] === "(" && tokens[2] === ")")) {
      const name = tokens.shift() ?? "";
      if (take("(")) take(")");
      return { kind: "function", name, body: command() };
    }
    return { kind: "command", words: words() };
  }

  const parts = [list()];
  while (tokens.shift() !== undefined) parts.push(list());
  return parts.length === 1 ? (parts[0] ?? NOTHING) : { kind: "list", parts };
}
