import { dirname, join } from "node:path";
import { entriesOf, pathOf, statFile } from "../files/inspect.ts";
import { isWithin, realPath } from "../files/paths.ts";
import { signsCommits } from "../git/commit.ts";
import type { Git } from "../git/git.ts";
import { ignoringErrors } from "../ignore-errors.ts";
import type { SandboxNeeds } from "../process/program.ts";
import { expandPaths } from "./policy.ts";
import { type Rule, rulesFor } from "./rules.ts";

const AWS = "~/.aws";
const GCLOUD = ["$CLOUDSDK_CONFIG", "~/.config/gcloud"];
const AZURE = ["$AZURE_CONFIG_DIR", "~/.azure"];

/** An install from a private registry needs its token, so `~/.npmrc` and its like are not here. */
const STORES = [
  ...["~/.ssh", "~/.gnupg", "$GNUPGHOME", "~/.password-store", "~/.local/share/keyrings", "~/.config/op"],
  ...["~/.netrc", "$NETRC", "~/.git-credentials", "~/.config/git/credentials", "~/.pgpass", "~/.my.cnf"],
  ...["~/.config/gh", "$GH_CONFIG_DIR", "~/.config/glab-cli", "~/.config/hub", "~/.config/github-copilot"],
  ...["~/.config/tea", "~/.tea"],
  ...[AWS, ...GCLOUD, ...AZURE, "~/.oci", "~/.config/doctl", "~/.fly/config.yml", "~/.config/rclone", "~/.s3cfg"],
  ...["~/.kube", "~/.docker/config.json", "$DOCKER_CONFIG/config.json", "~/.config/containers/auth.json"],
  ...["~/.vault-token", "~/.terraform.d/credentials.tfrc.json", "~/.config/sops", "~/.config/temporalio"],
  ...["~/.pypirc", "~/.cargo/credentials", "~/.cargo/credentials.toml", "~/.gem/credentials"],
  ...["~/.cache/huggingface/token", "~/.cache/huggingface/stored_tokens"],
  // Browsers keep cookies and passwords in their profiles.
  ...["~/.mozilla", "~/.config/google-chrome", "~/.config/chromium", "~/Library/Cookies"],
  ...["~/Library/Application Support/Google/Chrome", "~/Library/Application Support/Firefox"],
];

const GNUPG_SECRETS = ["private-keys-v1.d", "secring.gpg", "openpgp-revocs.d"];

const AGENT_LOGINS = [
  ...["~/.claude/.credentials.json", "$CLAUDE_CONFIG_DIR/.credentials.json", "~/.claude.json"],
  ...["~/.codex/auth.json", "$CODEX_HOME/auth.json", "~/.gemini/oauth_creds.json", "~/.gemini/.env"],
  ...["~/.local/share/opencode/auth.json", "~/.local/share/amp/secrets.json", "~/.local/share/kilo/auth.json"],
  ...filesIn(["~/.copilot", "$COPILOT_HOME"], ["config.json"]),
  ...filesIn(["~/.pi/agent", "$PI_CODING_AGENT_DIR"], ["auth.json", "models.json"]),
  ...filesIn(["~/.cline/data", "$CLINE_DIR/data", "$CLINE_DATA_DIR"], ["settings/providers.json", "secrets.json"]),
  ...filesIn(["~/.factory", "$FACTORY_HOME_OVERRIDE/.factory"], ["settings.json", "auth.v2.file", "auth.v2.key"]),
  ...filesIn(["~/.qwen", "$QWEN_HOME"], ["settings.json", "oauth_creds.json", ".env"]),
];

function filesIn(folders: string[], names: string[]): string[] {
  return folders.flatMap((folder) => names.map((name) => `${folder}/${name}`));
}

/**
 * Hides the credential stores, except an agent's own. `added` has the paths of `--allow-write`, each of which opens a
 * store if it names the store or its tool's folder.
 */
export function credentialRules(needs: SandboxNeeds | undefined, added: string[], env: NodeJS.ProcessEnv): Rule[] {
  const shared = expandPaths(["~", "~/.config", "~/.local/share"], env).map(realPath);
  const isOpened = (store: string): boolean =>
    added.includes(realPath(store)) ||
    added.some((path) => path === realPath(dirname(store)) && !shared.includes(path));
  // An agent that is given as a command may be any of the named agents, so it may read their logins.
  const listed = needs?.folders.length === 0 ? STORES : [...STORES, ...AGENT_LOGINS];
  const stores = expandPaths(listed, env).filter((store) => !isWithin(store, ownPaths(needs)) && !isOpened(store));
  return [
    ...rulesFor("hide", [...stores, ...stores.flatMap(linksIn)]),
    // These hold no key, and `ssh` needs them to log in through its agent.
    ...rulesFor("read", expandPaths(["~/.ssh/known_hosts", "$SSH_AUTH_SOCK"], env)),
  ];
}

export function ownPaths(needs: SandboxNeeds | undefined): string[] {
  return needs ? [...needs.folders, ...needs.logins] : [];
}

/** Lists the links to files in a store, because a manager of dotfiles may keep the real files elsewhere. */
function linksIn(store: string): string[] {
  const links = ignoringErrors(() => entriesOf(store))?.filter((entry) => entry.isSymbolicLink()) ?? [];
  return links.map(pathOf).filter((link) => statFile(realPath(link))?.isFile());
}

/** Lists the stores of the cloud that serves an agent's model, going by the name of its provider. */
export function cloudLogins(provider: string, env: NodeJS.ProcessEnv): string[] {
  const stores = [
    ...(/bedrock|aws|mantle/i.test(provider) ? [AWS] : []),
    ...(/vertex/i.test(provider) ? GCLOUD : []),
    ...(/azure|foundry/i.test(provider) ? AZURE : []),
  ];
  return expandPaths(stores, env);
}

/** Shows the public keys that git needs to sign through `ssh-agent` or `gpg-agent`, which run outside. */
export async function signingRules(git: Git): Promise<Rule[]> {
  if (!(await signsCommits(git))) return [];
  const key = await git.ask(["config", "--type=path", "user.signingKey"]);
  if (key?.endsWith(".pub")) return rulesFor("read", [key]);
  const homes = expandPaths(["~/.gnupg", "$GNUPGHOME"], git.env);
  const secrets = homes.flatMap((home) => GNUPG_SECRETS.map((name) => join(home, name)));
  return [...rulesFor("read", homes), ...rulesFor("hide", secrets)];
}
