import { join } from "node:path";
import type { Git } from "../git/git.ts";
import { expand } from "./policy.ts";
import { type Rule, rulesFor } from "./rules.ts";

const GNUPG_SECRETS = ["private-keys-v1.d", "secring.gpg", "openpgp-revocs.d"];

export async function signsCommits(git: Git): Promise<boolean> {
  return (await git.ask(["config", "--bool", "commit.gpgSign"])) === "true";
}

/** Shows the public keys that git needs to sign through `ssh-agent` or `gpg-agent`, which run outside. */
export async function signingRules(git: Git): Promise<Rule[]> {
  if (!(await signsCommits(git))) return [];
  const key = await git.ask(["config", "--type=path", "user.signingKey"]);
  if (key?.endsWith(".pub")) return rulesFor("read", [key]);
  const homes = expand(["~/.gnupg", "$GNUPGHOME"], git.env);
  const secrets = homes.flatMap((home) => GNUPG_SECRETS.map((name) => join(home, name)));
  return [...rulesFor("read", homes), ...rulesFor("hide", secrets)];
}
