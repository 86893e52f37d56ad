import type { Flag, Grammar, Subcommand, Suggestions } from "./grammar.ts";

export function fish({ flags, commands }: Grammar): string {
  const first = [...commands.map(({ name, help }) => `-a ${name} -d ${quote(help)}`), ...flags.map(flag)];
  const rules = [...first.map((rule) => `-n __ralph_command_is ${rule}`), ...commands.flatMap(rulesOf)];
  return `# With no argument, this succeeds while no command has been typed.
function __ralph_command_is
  set -l words (commandline -opc)
  test "$words[2]" = "$argv[1]"
end
complete -c ralph -f
${rules.map((rule) => `complete -c ralph ${rule}`).join("\n")}
`;
}

function rulesOf({ name, flags, argument }: Subcommand): string[] {
  return [...flags.map(flag), suggest(argument)].map((rule) => `-n '__ralph_command_is ${name}' ${rule}`);
}

function flag({ long, short, help, value }: Flag): string {
  const parts = [`-l ${long.slice(2)}`, short && `-s ${short.slice(1)}`, value && `-r ${suggest(value)}`];
  return `${parts.filter(Boolean).join(" ")} -d ${quote(help)}`;
}

function suggest({ words, files }: Suggestions): string {
  return `${files ? "-F" : "-f"} -a ${quote(words.join(" "))}`;
}

function quote(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}
