// Reads a line of shell without running it.
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";

export interface SimpleCommand {
  /** The text is as it was written, without the output redirections at its end. */
  text: string;
  /** A piped command reads the output of the one before it. */
  piped: boolean;
}

/** This syntax runs code or sets variables in a way that `simpleCommands` does not show. */
const HIDDEN = /^(?:CommandExpansion|ProcessSubstitution|ExtendedGlob|Here|Arithmetic|For|Select|Coproc|Function)/;
const EXPANSION = /Expansion$|Substitution$|Glob$/;

/**
 * Lists the commands of a line, including those in groups, branches, loops and functions. A substitution stays part of
 * the command that holds it. A line that does not parse counts as one command.
 */
export function simpleCommands(line: string): SimpleCommand[] {
  const script = parse(line);
  if (script.errors) return [{ text: line.trim(), piped: false }];
  const commands: SimpleCommand[] = [];
  const visit = (node: SyntaxNode, piped: boolean, start = node.pos): void => {
    if (node.type === "Command" || node.type === "TestCommand" || node.type === "ArithmeticCommand") {
      commands.push({ text: line.slice(start, node.type === "Command" ? endOf(node, line) : node.end), piped });
    } else if (node.type === "Pipeline") {
      // Some agents take `time` for the name of a program, so it stays in the text.
      const time = node.prefixes.find(({ type }) => type === "Time");
      for (const [at, part] of node.commands.entries()) visit(part, piped || at > 0, at === 0 ? time?.pos : undefined);
    } else if (node.type !== "Word") forEachChild(node, (child) => visit(child, piped));
  };
  visit(script, false);
  return commands;
}

/** A here-document and a comment count as part of their command, which keeps a permission rule for it narrow. */
function endOf({ prefix, name, suffix, redirects, end }: Command, line: string): number {
  const isOutput = (node: SyntaxNode): boolean => node.type === "Redirect" && !node.operator.startsWith("<");
  const last = [...prefix, ...(name ? [name] : []), ...suffix].findLast((node) => !isOutput(node))?.end ?? end;
  const bodies = redirects.map((node) => (node.type === "HereDoc" ? (node.closing ?? node.body).end : 0));
  return Math.max(last + (/^[ \t]+#.*/.exec(line.slice(last))?.[0].length ?? 0), ...bodies);
}

/** Says whether a line may do more than its `simpleCommands` show. A line that does not parse may. */
export function hidesCommands(line: string): boolean {
  const script = parse(line);
  return script.errors !== undefined || contains(script, HIDDEN);
}

/** Returns the unquoted words of the command that opens a line, up to the first that the shell would expand. */
export function leadingWords(line: string): string[] {
  let first: SyntaxNode | undefined = parse(line).commands[0]?.command;
  while (first?.type === "AndOr" || first?.type === "Pipeline") first = first.commands[0];
  if (first?.type !== "Command" || !first.name) return [];
  const words = [first.name, ...first.args].filter((word) => word.type === "Word");
  const end = words.findIndex((word) => word.text.startsWith("~") || contains(word, EXPANSION));
  return words.slice(0, end < 0 ? undefined : end).map(({ value }) => value);
}

function contains(node: SyntaxNode, types: RegExp): boolean {
  let found = types.test(node.type);
  forEachChild(node, (child) => {
    found ||= contains(child, types);
  });
  return found;
}
