import type { Flag, Grammar, Subcommand, Suggestions } from "./grammar.ts";

/** The script works both sourced and as a file `_ralph` on `fpath`. */
export function zsh({ flags, commands }: Grammar): string {
  return `#compdef ralph
_ralph() {
  if (( CURRENT == 2 )); then
    local -a subcommands=(
      ${commands.map(({ name, help }) => quote(`${name}:${help}`)).join("\n      ")}
    )
    _arguments ${flags.flatMap(specs).join(" ")} '1:command:{_describe command subcommands}'
    return
  fi
  shift words
  (( CURRENT-- ))
  case $words[1] in
    ${commands.map(branch).join("\n    ")}
  esac
}
if [[ $funcstack[1] == _ralph ]]; then _ralph "$@"; else compdef _ralph ralph; fi
`;
}

function branch({ name, flags, argument }: Subcommand): string {
  const all = [...flags.flatMap(specs), quote(`*:argument:${action(argument)}`)];
  return `${name}) _arguments -S ${all.join(" \\\n      ")} ;;`;
}

function specs({ long, short, help, repeats, value }: Flag): string[] {
  const described = `[${help.replace(/[\\[\]:]/g, "\\$&")}]`;
  const rest = value ? `=${described}:value:${action(value)}` : described;
  return (short ? [short, long] : [long]).map((name) => quote(`${repeats ? "*" : ""}${name}${rest}`));
}

function action({ words, files }: Suggestions): string {
  if (words.length === 0 && files) return "_files";
  return files ? `{compadd ${words.join(" ")}; _files}` : `(${words.join(" ")})`;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
