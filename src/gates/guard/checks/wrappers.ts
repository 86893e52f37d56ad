import { isAmong } from "../names.ts";
import type { Variables } from "./shell.ts";

const WRAPPERS = "npx bunx pnpx uvx env cross-env exec time command nice xvfb-run dotenv";
/** Those of two words, here with a colon between them. */
const LONG_WRAPPERS =
  "npm:exec pnpm:exec pnpm:dlx yarn:exec yarn:dlx uv:run poetry:run pipenv:run pdm:run hatch:run timeout:*";
const VALUED = "-e -n -p -u --package --with --group --extra --python --project --env-file --from";

/** The command inside one that only sets the scene, such as `npx` or `uv run`. Null for any other. */
export function unwrapped(words: string[]): string[] | null {
  const [name = "", second] = words;
  const isShort = isAmong(name, WRAPPERS);
  if (!isShort && !isAmong(`${name}:${second}`, LONG_WRAPPERS)) return null;
  let at = isShort ? 1 : 2;
  while (words[at]?.startsWith("-")) at += isAmong(words[at] ?? "", VALUED) ? 2 : 1;
  return at < words.length ? words.slice(at) : null;
}

/** Python's own options, as the variables that do the same. */
export function pythonVariables(options: string[]): Variables {
  const filters = Array.from(options.join(" ").matchAll(/-W ?(\S+)/g), ([, filter]) => filter);
  return {
    ...(options.some((option) => isAmong(option, "-O -OO")) && { PYTHONOPTIMIZE: "1" }),
    ...(filters.length > 0 && { PYTHONWARNINGS: filters.join() }),
  };
}
