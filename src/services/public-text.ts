import type { State } from "../core/state.ts";
import { clip, inert } from "../core/text.ts";
import { ralphHome } from "../system/home.ts";
import { redactor, withoutTypedSecrets } from "../system/process/redact.ts";
import { isForge } from "./forges/definition.ts";
import { TRACKERS } from "./trackers.ts";

const CLOSING_KEYWORD = String.raw`\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|(?:complet|implement)(?:e?s|ed?|ing)?)[\s:]*`;
const SKIPS_CI = /\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]/gi;
/** Matches tokens that the environment may not hold, such as that of a login which another program keeps. */
const TOKEN = new RegExp(
  [...TRACKERS.values()].flatMap(({ tokenPattern }) => tokenPattern?.source ?? []).join("|"),
  "g",
);
/** Only its first folder tells a local path from a route such as `/api/users`. */
const MACHINE_FOLDERS = "home|Users|root|tmp|var|private|mnt|opt|usr|Volumes|srv|data|work|workspaces?|etc|nix|scratch";

/** Separates a closing keyword from its issue, as in `Fixes (#12)`, so that a commit or a pull request closes nothing. */
export function withoutClosingKeywords(text: string, { input }: Pick<State, "input">): string {
  const readers = [...TRACKERS].filter(([name, definition]) => isForge(definition) || name === input.tracker?.name);
  const reference = readers.flatMap(([, { closingReference }]) => closingReference?.source ?? []).join("|");
  return text.replace(new RegExp(`(${CLOSING_KEYWORD})(${reference})`, "gi"), "$1($2)");
}

/** Keeps quoted text from closing an issue, and also turns `[skip ci]` into `(skip ci)`. */
export function closingNothing(text: string, state: Pick<State, "input">): string {
  return withoutClosingKeywords(inert(text), state).replace(SKIPS_CI, "($1)");
}

/** Keeps `@name` from notifying anyone, in a place that has no code spans, such as a title or a commit's message. */
export function withoutMentions(text: string): string {
  return text.replace(/@(?=\w)/g, "@ ");
}

/** Prepares text for publishing, by removing secrets, hidden checks, local paths and closing keywords. */
export function forOthers(text: string, state: Pick<State, "input" | "settings">, env: NodeJS.ProcessEnv): string {
  return closingNothing(withoutPrivateText(text, state, env), state);
}

/** Removes secrets, hidden checks and local paths. That is enough where a keyword cannot close an issue. */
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
  const clean = withoutSecrets(swapped, env).replace(
    machinePaths([state.input.root, ralphHome(env), env.HOME]),
    "[a local path]",
  );
  return clip(clean.trim(), 4000);
}

/** Removes secrets and control characters, and nothing else. */
export function withoutSecrets(text: string, env: NodeJS.ProcessEnv): string {
  return withoutTypedSecrets(redactor(env)(inert(text))).replace(TOKEN, "[token]");
}

/** Matches paths under the usual top-level folders, and under those of the `known` paths. */
function machinePaths(known: (string | undefined)[]): RegExp {
  const folders = [MACHINE_FOLDERS, ...known.flatMap((path = "") => /^\/([\w-]+)\//.exec(path)?.[1] ?? [])];
  return new RegExp(String.raw`(?<![\w.~-])/(?:${folders.join("|")})/[^\s'"\x60)]+`, "g");
}
