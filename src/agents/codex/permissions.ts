import { mkdirSync } from "node:fs";
import { Git } from "../../system/git/git.ts";
import { cacheFolder, cacheVariables } from "../../system/sandbox/policy.ts";
import { findGitFolders } from "../../system/sandbox/project.ts";
import { type Permissions, readAllow, type Situation } from "../permissions.ts";
import type { Config } from "./settings.ts";

/** Nobody is there to ask, and no reviewing model may let a command out of the sandbox. */
const NEVER_ASK = ["--config", 'approval_policy="never"'];

export const NO_SANDBOX = "--dangerously-bypass-approvals-and-sandbox";

/** Codex has no list of commands. It runs any, in a sandbox of its own that says where they may write. */
export async function permissionsFor({ call, settings, env }: Situation, config: Config): Promise<Permissions> {
  if (call.readOnly) {
    // A command that the user's rules allow runs outside the sandbox, and so does an MCP server.
    const noServers = config.mcpServers.flatMap((name) => ["--config", `mcp_servers.${name}.enabled=false`]);
    return { args: ["--sandbox", "read-only", "--ignore-rules", ...NEVER_ASK, ...noServers], env: {} };
  }
  // Its sandbox cannot start inside Ralph's, which is the stricter one.
  if (settings.permissions === "full" || settings.sandbox) {
    return { args: [NO_SANDBOX], env: {} };
  }
  // Left alone it protects `.git`, so a commit fails unseen, and package tools have neither a cache nor a network.
  const git = new Git(call.cwd, env);
  const { own, common } = await findGitFolders(git);
  const cache = cacheFolder(await git.run(["rev-parse", "--show-toplevel"]), env);
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const writable = new Set([own, common, cache, ...readAllow(settings.allow).folders]);
  return {
    args: [
      ...["--sandbox", "workspace-write", ...NEVER_ASK, "--config", "sandbox_workspace_write.network_access=true"],
      ...[...writable].flatMap((folder) => ["--add-dir", folder]),
    ],
    env: cacheVariables(cache),
  };
}
