import type { Flag, Grammar, Subcommand, Suggestions } from "./grammar.ts";

/** The script needs no bash-completion package, and keeps to what bash 3.2, which macOS has, can do. */
export function bash({ flags, commands }: Grammar): string {
  const first = [...commands.map(({ name }) => name), ...flags.map(({ long }) => long)];
  return `_ralph() {
  local word=$2 flag=$3 words= files= match
  # Bash splits --flag=value into three words.
  [[ $flag == = ]] && flag=\${COMP_WORDS[COMP_CWORD - 2]}
  if ((COMP_CWORD == 1)); then
    words='${first.join(" ")}'
  else
    case "\${COMP_WORDS[1]} $flag $word" in
      ${commands.flatMap(cases).join("\n      ")}
    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
  if [[ $files ]]; then
    compopt -o filenames 2> /dev/null
    while IFS= read -r match; do COMPREPLY+=("$match"); done < <(compgen -f -- "$word")
  fi
}
complete -F _ralph ralph
`;
}

function cases({ name, flags, argument }: Subcommand): string[] {
  return [
    ...flags.flatMap(({ long, value }) => (value ? `'${name} ${long} '*) ${suggest(value)} ;;` : [])),
    `'${name} '*' -'*) ${suggest(namesOf(flags))} ;;`,
    `'${name} '*) ${suggest(argument)} ;;`,
  ];
}

function namesOf(flags: Flag[]): Suggestions {
  return { words: flags.map(({ long }) => long), files: false };
}

function suggest({ words, files }: Suggestions): string {
  return `words='${words.join(" ")}'${files ? " files=yes" : ""}`;
}
