interface Rule {
  needs: string[];
  recipe: string[];
  /** Another rule for the same target, whose recipe holds unless this one has its own. */
  earlier: Rule | undefined;
}

export interface RecipeLine {
  script: string;
  /** Make goes on when it fails. */
  ignored: boolean;
}

const MAX_NESTING = 8;

/** The lines of shell that `make` runs for some targets, in order. */
export function recipeLines(makefile: string, args: string[]): RecipeLine[] {
  const variables = new Map<string, string>([["MAKE", "make"]]);
  const expand = (text: string, depth = 0): string =>
    text.replace(/\$\$|\$[({](\w+)[)}]/g, (_, name: string | undefined) => {
      if (name === undefined) return "$";
      return depth < MAX_NESTING ? expand(variables.get(name) ?? "", depth + 1) : "";
    });
  const rules = new Map<string, Rule>();
  let current: Rule[] = [];
  for (const line of makefile.replaceAll("\\\n", " ").split("\n")) {
    const [, name, operator, value = ""] = /^(?:export +)?([\w.]+) *([:?+]*)= *([^#]*)/.exec(line) ?? [];
    const [, targets, needs = "", inline] = /^([^\s#:][^#:]*)::?([^#;]*)(?:;(.*))?/.exec(line) ?? [];
    if (line.startsWith("\t")) for (const rule of current) rule.recipe.push(line);
    else if (name) variables.set(name, operator === "+" ? `${variables.get(name) ?? ""} ${value}` : value.trim());
    else if (targets) {
      current = words(expand(targets)).map((target) => {
        const rule = {
          needs: [...(rules.get(target)?.needs ?? []), ...words(expand(needs))],
          recipe: inline ? [inline] : [],
          earlier: rules.get(target),
        };
        rules.set(target, rule);
        return rule;
      });
    }
  }
  for (const [name = "", value] of args.map((arg) => arg.split("=")))
    if (value !== undefined) variables.set(name, value);

  const flags = [...args, ...words(variables.get("MAKEFLAGS") ?? "")];
  const isDry = flags.some((flag) => /^(?:-[a-z]*[nt][a-z]*|--dry-run|--just-print)$/.test(flag));
  if (isDry || /(?:true|echo|:)$/.test(variables.get("SHELL") ?? "")) return [];
  const ignoresAll = flags.some((flag) => /^(?:-[a-z]*i[a-z]*|--ignore-errors)$/.test(flag));
  const lenient = rules.get(".IGNORE")?.needs;
  const done = new Set<string>();
  const build = (target: string): RecipeLine[] => {
    const rule = rules.get(target);
    if (!rule || done.has(target)) return [];
    done.add(target);
    const ignored = ignoresAll || lenient?.length === 0 || (lenient?.includes(target) ?? false);
    const lines = recipeOf(rule).map((line) => ({
      script: expand(line).replace(/^[\s@+-]+/, ""),
      ignored: ignored || /^[\s@+]*-/.test(line),
    }));
    return [...rule.needs.flatMap(build), ...lines];
  };
  const goals = args.filter((arg) => rules.has(arg));
  const named = args.some((arg) => /^[a-z][^=]*$/i.test(arg));
  const first = variables.get(".DEFAULT_GOAL") ?? [...rules.keys()].find((target) => !target.startsWith(".")) ?? "";
  return (named ? goals : [first]).flatMap(build);
}

function recipeOf(rule: Rule | undefined): string[] {
  return !rule ? [] : rule.recipe.length > 0 ? rule.recipe : recipeOf(rule.earlier);
}

function words(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}
