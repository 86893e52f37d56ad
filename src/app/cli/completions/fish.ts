import type { Flag, Grammar, Offer, Subcommand } from "./grammar.ts";

export function fish({ flags, commands }: Grammar): string {
  const first = [...commands.map(({ name, help }) => `-a ${name} -d ${quote(help)}`), ...flags.map(flag)];
  const rules = [...first.map((rule) => `-n __ralph_command_is ${rule}`), ...commands.flatMap(rulesOf)];
  return `# With no argument: there is no command yet.
function __ralph_command_is
  set -l words (commandline -opc)
  test "$words[2]" = "$argv[1]"
end
complete -c ralph -f
${rules.map((rule) => `complete -c ralph ${rule}`).join("\n")}
`;
}

function rulesOf({ name, flags, argument }: Subcommand): string[] {
  return [...flags.map(flag), offer(argument)].map((rule) => `-n '__ralph_command_is ${name}' ${rule}`);
}

function flag({ long, short, help, value }: Flag): string {
  const parts = [`-l ${long.slice(2)}`, short && `-s ${short.slice(1)}`, value && `-r ${offer(value)}`];
  return `${parts.filter(Boolean).join(" ")} -d ${quote(help)}`;
}

function offer({ words, files }: Offer): string {
  return `${files ? "-F" : "-f"} -a ${quote(words.join(" "))}`;
}

function quote(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}
