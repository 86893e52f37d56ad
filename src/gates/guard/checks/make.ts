import { split } from "./shell-words.ts";

interface Rule {
  needs: string[];
  recipe: string[];
}

/** Make carries on when an `ignored` line fails. */
type RecipeLine = { script: string; ignored: boolean };

const ASSIGNMENT = /^(?:export +)?([\w.]+) *([:?+]*)= *([^#]*)/;
const RULE = /^([^\s#:][^#:]*):(?!:*=):?([^#;]*)(?:;(.*))?/;
const REFERENCE = /\$\$|\$[({](\w+)[)}]/g;
const DRY_RUN = /^(?:-[a-z]*[nt][a-z]*|--dry-run|--just-print)$/;
const IGNORE_ERRORS = /^(?:-[a-z]*i[a-z]*|--ignore-errors)$/;
const IDLE_SHELL = /(?:true|echo|:)$/;
/** Variables that refer to each other can expand without end, so each line has this limit. */
const MAX_EXPANSIONS = 200;

export function recipeLines(text: string, args: string[]): RecipeLine[] {
  const { variables, rules } = parseMakefile(text);
  for (const [name = "", value] of args.map((arg) => arg.split("="))) {
    if (value !== undefined) variables.set(name, value);
  }
  const flags = [...args, ...split(variables.get("MAKEFLAGS") ?? "")];
  if (flags.some((flag) => DRY_RUN.test(flag)) || IDLE_SHELL.test(variables.get("SHELL") ?? "")) return [];
  const lenient = rules.get(".IGNORE")?.needs;
  const ignoresAll = lenient?.length === 0 || flags.some((flag) => IGNORE_ERRORS.test(flag));

  const done = new Set<string>();
  const build = (target: string): RecipeLine[] => {
    const rule = rules.get(target);
    if (!rule || done.has(target)) return [];
    done.add(target);
    const lines = rule.recipe.map((line) => ({
      script: expand(line, variables).replace(/^[\s@+-]+/, ""),
      ignored: ignoresAll || lenient?.includes(target) || /^[\s@+]*-/.test(line),
    }));
    return [...rule.needs.flatMap(build), ...lines];
  };
  const goals = args.filter((arg) => /^[a-z][^=]*$/i.test(arg));
  const first = variables.get(".DEFAULT_GOAL") ?? [...rules.keys()].find((target) => !target.startsWith(".")) ?? "";
  return (goals.length > 0 ? goals : [first]).flatMap(build);
}

/** Several rules for one target add up their prerequisites, and the last recipe wins. */
export function parseMakefile(text: string): { variables: Map<string, string>; rules: Map<string, Rule> } {
  const variables = new Map([["MAKE", "make"]]);
  const rules = new Map<string, Rule>();
  let [current, recipe]: [Rule[], string[]] = [[], []];
  const addToRecipe = (line: string): void => {
    recipe.push(line);
    for (const rule of current) rule.recipe = recipe;
  };
  for (const line of text.replace(/\\\r?\n/g, " ").split("\n")) {
    const [, name, operator, value = ""] = ASSIGNMENT.exec(line) ?? [];
    const [, targets, needs = "", inline] = RULE.exec(line) ?? [];
    if (line.startsWith("\t")) addToRecipe(line);
    else if (name) variables.set(name, operator === "+" ? `${variables.get(name) ?? ""} ${value}` : value.trim());
    else if (targets) {
      recipe = [];
      current = split(expand(targets, variables)).map((target) => {
        const rule = rules.get(target) ?? { needs: [], recipe: [] };
        rule.needs = [...rule.needs, ...split(expand(needs, variables))];
        rules.set(target, rule);
        return rule;
      });
      if (inline) addToRecipe(inline);
    }
  }
  return { variables, rules };
}

function expand(line: string, variables: Map<string, string>): string {
  let left = MAX_EXPANSIONS;
  const fill = (text: string): string =>
    text.replace(REFERENCE, (_, name?: string) => {
      if (name === undefined) return "$";
      return left-- > 0 ? fill(variables.get(name) ?? "") : "";
    });
  return fill(line);
}
