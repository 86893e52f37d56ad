export interface SimpleCommand {
  /** Without its output redirections, or a keyword before it. */
  text: string;
  /** It reads the output of the command before it. */
  piped: boolean;
}

/** Quotes and escapes. A substitution, a here-document or a comment takes too much rather than be cut in pieces. */
const OPAQUE = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|`[^`]*`|[$<>]\(.*\)|<<.*|(?<!\S)#[^\n]*/.source;
const COMMAND = new RegExp(String.raw`(\|\||\|&?\s*)?((?:${OPAQUE}|[<>]&|&>|[^;&|\n()])+)`, "gs");
const KEYWORDS = /^(?:(?:if|then|elif|else|while|until|do|!|\{)\s+)+/;
const REDIRECTION = /\s[\d&]?>>?&?\s?[\w./-]+$/;
const PROGRAM = /^(?:env +)?(?:\w+=[^\s()]* +)*[\w./@+-]+(?=\s|$)/;

/** With the variables that are set before it, which a rule must repeat. */
export function programOf(command: string): string | undefined {
  return PROGRAM.exec(command)?.[0];
}

/** The commands in a line of shell, near enough to write permission rules for them. It runs nothing. */
export function simpleCommands(line: string): SimpleCommand[] {
  return [...line.matchAll(COMMAND)].flatMap(([, before, part = ""]) => {
    let text = part.trim().replace(KEYWORDS, "");
    while (REDIRECTION.test(text)) text = text.replace(REDIRECTION, "").trimEnd();
    return text ? { text, piped: before !== undefined && before !== "||" } : [];
  });
}
