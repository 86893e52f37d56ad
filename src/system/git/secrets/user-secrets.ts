import { join, posix } from "node:path";
import { knownSecrets } from "../../../core/credentials.ts";
import { OUTPUT_FOLDERS } from "../../files/generated.ts";
import { readIfAble } from "../../files/inspect.ts";
import { secretsAmong, untrackedPaths } from "../default-excludes.ts";
import type { Git } from "../git.ts";
import type { KnownSecret } from "./scanner.ts";

const MOST_BYTES = 256 * 1024;
/** These files hold credentials but are often committed without any, so their names do not keep them out of git. */
const OTHER_NAMES =
  /^(?:\.npmrc|\.dev\.vars|\.flaskenv|\.?env[-_]\w+|\.?(?:secrets|credentials)|.*\.tfvars)$|(?:secrets?|credentials?|\blocal)\b.*\.(?:ya?ml|json|toml|ini|properties|conf|cfg)$/i;
const EXAMPLE = /\b(?:example|sample|template|dist|schema)\b/i;
/** This matches a name and its value, as dotenv, a shell, INI, TOML and YAML write them. */
const ASSIGNMENT = /([\w.-]{1,200})["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|([^\s{[].*))/g;
const JSON_FIELD = /"([^"\\]+)"\s*:\s*"((?:[^"\\]|\\.)*)"/g;
const NETRC_PASSWORD = /\b(password)\s+(\S+)/g;

export async function readUserSecrets(git: Git, isAgents: (path: string) => boolean): Promise<KnownSecret[]> {
  // A tracked file counts too, since the user may have typed a real value over the one in HEAD.
  const [untracked, tracked] = await Promise.all([
    untrackedPaths(git, undefined, OUTPUT_FOLDERS),
    git.lsFiles(["--", "*.env*"]),
  ]);
  const files = [
    ...secretsAmong([...untracked, ...tracked], git.root),
    ...untracked.filter((path) => OTHER_NAMES.test(posix.basename(path))),
  ];
  return [...new Set(files)]
    .filter((path) => !isAgents(path) && !EXAMPLE.test(posix.basename(path)))
    .flatMap((path) => secretsIn(path, readIfAble(join(git.root, path), MOST_BYTES)));
}

function secretsIn(path: string, bytes: Buffer): KnownSecret[] {
  // Without its NULs, a file that PowerShell saved as UTF-16 reads like any other.
  const text = bytes.toString().replaceAll("\0", "");
  const name = posix.basename(path);
  if (name.endsWith(".key") && /^\S+$/.test(text.trim())) return knownSecrets({ [name]: text });
  const pattern = name === ".netrc" ? NETRC_PASSWORD : name.endsWith(".json") ? JSON_FIELD : ASSIGNMENT;
  return [...text.matchAll(pattern)].flatMap(([, key = "", ...values]) => {
    const [quoted, , , bare] = values;
    const value = bare?.replace(/\s+#.*/, "") ?? values.find((each) => each !== undefined) ?? "";
    const unescaped = quoted?.replaceAll("\\n", "\n").replace(/\\(["\\$])/g, "$1") ?? value;
    // Such a value is a reference to another variable, or a command that fetches the secret.
    if (/^\$(?:[{(]|\w+$)/.test(value)) return [];
    return [...new Set([value, unescaped])].flatMap((each) => knownSecrets({ [key]: each }));
  });
}
