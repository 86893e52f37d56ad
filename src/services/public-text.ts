import type { State } from "../core/state.ts";
import { clip, inert } from "../core/text.ts";
import { ralphHome } from "../system/home.ts";
import { redactor, withoutTypedSecrets } from "../system/process/redact.ts";

const VERB = String.raw`\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|(?:complet|implement)(?:e?s|ed?|ing)?)[\s:]*`;
const GITHUB_REFERENCE = String.raw`(?:[\w.-]+/[\w.-]+)?#\d+|GH-\d+|https?://\S+/(?:issues|pull)/\d+`;
const LINEAR_REFERENCE = String.raw`[A-Z][A-Z\d]*-\d+|https://linear\.app/\S+`;
const SKIPS_CI = /\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]/gi;
/** What the environment may not hold, such as the token of gh's login. */
const TOKEN = /\b(?:gh[pousr]_|github_pat_|lin_(?:api|oauth)_)\w{16,}/g;
/** Only its first folder tells a path from a route, such as `/api/users`. */
const MACHINE_FOLDERS = "home|Users|root|tmp|var|private|mnt|opt|usr|Volumes|srv|data|work|workspaces?|etc|nix|scratch";

/**
 * Parts a closing keyword from its issue, as in `Fixes (#12)`, so that it closes nothing in a commit or a pull request.
 * Nor does `(skip ci)` skip anything.
 */
export function closingNothing(text: string, { input }: Pick<State, "input">): string {
  const reference = input.tracker?.name === "linear" ? `${GITHUB_REFERENCE}|${LINEAR_REFERENCE}` : GITHUB_REFERENCE;
  return inert(text)
    .replace(new RegExp(`(${VERB})(${reference})`, "gi"), "$1($2)")
    .replace(SKIPS_CI, "($1)");
}

/** Makes text fit for others to read: no secret, hidden check, path of this machine or closing keyword. */
export function forOthers(text: string, state: Pick<State, "input" | "settings">, env: NodeJS.ProcessEnv): string {
  return closingNothing(withoutPrivateText(text, state, env), state);
}

/** The same, for a place where a keyword closes nothing. */
export function withoutPrivateText(
  text: string,
  state: Pick<State, "input" | "settings">,
  env: NodeJS.ProcessEnv,
): string {
  const swaps: [string | undefined, string][] = [
    ...state.settings.hiddenChecks.map((command): [string, string] => [command, "a hidden check"]),
    [`${state.input.root}/`, ""],
    [state.input.root, "."],
    [ralphHome(env), "[Ralph's folder]"],
    [env.HOME, "~"],
  ];
  const swapped = swaps
    .toSorted(([a = ""], [b = ""]) => b.length - a.length)
    .reduce((rest, [from = "", to]) => (from.length > 1 ? rest.replaceAll(from, to) : rest), text);
  const clean = withoutTypedSecrets(redactor(env)(inert(swapped)))
    .replace(TOKEN, "[token]")
    .replace(machinePaths([state.input.root, ralphHome(env), env.HOME]), "[a local path]");
  return clip(clean.trim(), 4000);
}

/** Paths under the usual first folders, and under those of `known` paths. */
function machinePaths(known: (string | undefined)[]): RegExp {
  const folders = [MACHINE_FOLDERS, ...known.flatMap((path = "") => /^\/([\w-]+)\//.exec(path)?.[1] ?? [])];
  return new RegExp(String.raw`(?<![\w.~-])/(?:${folders.join("|")})/[^\s'"\x60)]+`, "g");
}
