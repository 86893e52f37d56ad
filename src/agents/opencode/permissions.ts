import { join } from "node:path";
import type { CallContext } from "../agent.ts";
import { fields } from "../json-lines.ts";
import { type Permissions, standardGrant } from "../permissions.ts";
import { objectIn } from "../user-settings.ts";

const READER = "ralph-read-only";
const READ_TOOLS = ["read", "glob", "grep", "list"];

/** Of OpenCode's rules, the last that matches wins. By default it runs any command. */
export function permissionsFor({ call, settings, env }: CallContext): Permissions {
  const folders = (paths: string[]): object => allowing(paths.map((path) => join(path, "*")));
  if (call.readOnly) {
    // An agent's own rules come after all others, so nothing in the user's configuration can allow more.
    const permission = { "*": "deny", ...allowing(READ_TOOLS), external_directory: folders([call.readable]) };
    const agent = { [READER]: { mode: "primary", permission } };
    return { args: ["--agent", READER], env: withConfig(env, agent) };
  }
  if (settings.permissions === "full") return { args: ["--auto"], env: {} };
  const grant = standardGrant(settings, call);
  const bash = grant.commands ? { "*": "deny", ...allowing(grant.commands.map((command) => `${command} *`)) } : "allow";
  const rules = { ...allowing(grant.tools), bash, external_directory: folders([call.readable, ...grant.folders]) };
  return { args: [], env: { ...withConfig(env), ...withRules(env, rules) } };
}

/** Without these variables, `opencode acp` never asks its client for permission. */
export function askingEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...withConfig(env), ...withRules(env, { edit: "ask", bash: "ask" }) };
}

function allowing(patterns: string[]): Record<string, string> {
  return Object.fromEntries(patterns.map((pattern) => [pattern, "allow"]));
}

function withRules(env: NodeJS.ProcessEnv, rules: object): NodeJS.ProcessEnv {
  return { OPENCODE_PERMISSION: JSON.stringify({ ...objectIn(env.OPENCODE_PERMISSION), ...rules }) };
}

/** By default, a request that nobody is there to approve ends the agent's turn. */
function withConfig(env: NodeJS.ProcessEnv, agents: object = {}): NodeJS.ProcessEnv {
  const own = objectIn(env.OPENCODE_CONFIG_CONTENT);
  const experimental = { ...fields.parse(own.experimental), continue_loop_on_deny: true };
  const agent = { ...fields.parse(own.agent), ...agents };
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...own, experimental, agent }) };
}
