// This adapter follows Amp's documentation and its SDK's types, since the CLI cannot run without Amp's service.

import { join } from "node:path";
import * as z from "zod";
import type { Settings } from "../core/settings.ts";
import { expandPaths } from "../system/sandbox/policy.ts";
import { type AgentFactory, type Call, flagWith, keyIn, labelOf, usersArguments } from "./agent.ts";
import { CallMonitor } from "./call-monitor.ts";
import { fields, flag, parseLine, text } from "./json-lines.ts";
import { activitiesOf, blocks, messageUsage } from "./messages.ts";
import { type Grant, grantInForce, missingRules, standardGrant } from "./permissions.ts";
import { hostOf, readSettings, withSettingsFile, xdgFolder } from "./user-settings.ts";

const advice = { product: "Amp", logIn: "log in with `amp login`, or set a valid AMP_API_KEY" };

const ampEvent = z.discriminatedUnion("type", [
  z.object({
    type: z.enum(["user", "assistant"]),
    parent_tool_use_id: text,
    message: z.object({ content: blocks, usage: messageUsage }),
  }),
  z.object({ type: z.literal("result"), subtype: text, is_error: flag, error: text }),
]);

const READ_TOOLS = ["Read", "Grep", "glob", "finder"];
/** Maps each shell tool to the input that holds its command. */
const SHELLS = { Bash: "cmd", shell_command: "command" };

/** Amp picks its own models, so the model setting names one of its modes. */
export const amp: AgentFactory = (settings, env) => {
  const { model: mode } = settings.agent;
  const payer = env.AMP_API_KEY ? "the key in AMP_API_KEY" : "the account that Amp is logged in to";
  const seeds = [join(xdgFolder("DATA", env), "amp", "secrets.json")];
  return {
    info: {
      label: labelOf("amp", mode),
      billing: `calls are billed to ${payer}; Amp reports no cost`,
      reportsCost: false,
    },
    reportsTokens: true,
    loadsRules: ["AGENTS.md"],
    smallModel: null,
    keys: ["AMP_*"],
    needs: {
      hosts: [hostOf(env.AMP_URL) ?? "ampcode.com", "*.ampcode.com"],
      folders: expandPaths(["~/.local/share/amp", "~/.amp"], env),
      logins: [],
      state: { variable: "XDG_DATA_HOME", within: "amp", seeds },
    },
    ...(env.AMP_API_KEY && { login: async () => keyIn("AMP_API_KEY") }),

    async call(call) {
      const monitor = await CallMonitor.open({ call, settings, env, advice });
      const grant = standardGrant(settings, call);
      const own = usersSettings(env);
      const content = JSON.stringify({ ...own, ...permissionSettings(call, settings, grant, own) });
      return withSettingsFile(call, { extension: "json", content }, async (file) => {
        const running = monitor.start({
          argv: [
            "amp",
            "--execute",
            "--stream-json",
            "--settings-file",
            file,
            ...flagWith("--mode", mode),
            ...usersArguments(call, settings),
          ],
          stdin: call.prompt,
          onStdout: readEvents(monitor, grantInForce(settings, call)),
        });
        return monitor.reply(await running.exit);
      });
    },
  };
};

function readEvents(monitor: CallMonitor, grant: Grant | null): (line: string) => void {
  let wanted: string[] = [];
  return (line) => {
    // With no login Amp asks for a code, even in execute mode, and takes the prompt for that code.
    if (line.startsWith("No API key found")) monitor.fail({ message: "it found no API key", status: 401 }, 0);
    const event = parseLine(ampEvent, line);
    if (!event) return;
    if (event.type === "result") {
      if (event.subtype === "error_max_turns") monitor.cutShort();
      else if (event.is_error) monitor.fail({ message: event.error || event.subtype });
      else monitor.finish();
      return;
    }
    const { content, usage } = event.message;
    const inSubagent = event.parent_tool_use_id !== "";
    if (usage) monitor.meter.addRequest({ model: null, tokens: usage, inSubagent });
    for (const activity of activitiesOf(event.type, content)) {
      if (activity.kind !== "text" || !inSubagent) monitor.show(activity);
      if (activity.kind === "tool") wanted = grant && activity.shell ? rejectedFor(activity.detail, grant) : [];
      if (activity.kind === "tool-result" && activity.failed) monitor.deny(wanted);
    }
  };
}

/** `--settings-file` replaces the user's settings file, so Ralph reads that file and carries its content over. */
function usersSettings(env: NodeJS.ProcessEnv): Record<string, unknown> {
  const usual = ["settings.json", "settings.jsonc"].map((name) => join(xdgFolder("CONFIG", env), "amp", name));
  const paths = env.AMP_SETTINGS_FILE ? [env.AMP_SETTINGS_FILE] : usual;
  return paths.map((path) => readSettings(path, fields)).find(Boolean) ?? {};
}

/** The first rule that matches wins, so the user's come first. */
function permissionSettings(call: Call, settings: Settings, { commands }: Grant, own: Record<string, unknown>): object {
  if (call.readOnly) {
    const rules = [...READ_TOOLS.map((tool) => ({ tool, action: "allow" })), { tool: "*", action: "reject" }];
    return {
      "amp.tools.enable": READ_TOOLS,
      "amp.permissions": rules,
      "amp.dangerouslyAllowAll": false,
      "amp.mcpServers": {},
    };
  }
  if (settings.permissions === "full") return { "amp.dangerouslyAllowAll": true };
  const rejections = Object.entries(SHELLS).flatMap(([tool, input]) =>
    commands ? { tool, matches: { [input]: String(unlisted([...commands, ...call.checks])) }, action: "reject" } : [],
  );
  const rules = [[own["amp.permissions"] ?? []].flat(), rejections, { tool: "*", action: "allow" }].flat();
  return { "amp.permissions": rules, "amp.dangerouslyAllowAll": false };
}

function rejectedFor(line: string, grant: Grant): string[] {
  return grant.commands && unlisted(grant.commands).test(line) ? missingRules(line, grant) : [];
}

/**
 * Matches a line of shell that starts with none of these commands. Amp lets `^` match after each newline, as in the body
 * of a commit message, so the start is found by looking behind.
 */
function unlisted(commands: string[]): RegExp {
  const escaped = commands.map((command) => command.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`(?<![\\s\\S])(?!\\s*(?:${escaped.join("|")})(?:[\\s;&|]|$))`);
}
