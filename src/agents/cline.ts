import { join, resolve } from "node:path";
import * as z from "zod";
import { cloudLogins } from "../system/sandbox/credential-stores.ts";
import { overAcp } from "./acp/named.ts";
import { flagWith } from "./agent.ts";
import { text } from "./json-lines.ts";
import { providerHosts } from "./providers.ts";
import { homeOf, hostOf, readSettings } from "./user-settings.ts";

const providersFile = z.object({
  providers: z.record(z.string(), z.object({ settings: z.object({ baseUrl: text }) })),
});

/** Over ACP, Cline uses its own login or ChatGPT's, or else the key in CLINE_API_KEY for the provider in CLINE_PROVIDER. */
export const cline = overAcp((env) => {
  const home = env.CLINE_DIR || resolve(homeOf(env), ".cline");
  const data = env.CLINE_DATA_DIR || join(home, "data");
  const provider = env.CLINE_PROVIDER ?? "";
  const seeds = ["providers.json", "global-settings.json"].map((name) => join(data, "settings", name));
  const url = readSettings(join(data, "settings", "providers.json"), providersFile)?.providers[provider]?.settings
    .baseUrl;
  const host = hostOf(url);
  return {
    advice: { product: "Cline", logIn: "log in with `cline auth`, or set CLINE_PROVIDER and a valid CLINE_API_KEY" },
    payer: env.CLINE_API_KEY ? "the key in CLINE_API_KEY" : "the account that Cline is logged in to",
    countsRequests: false,
    efforts: ["low", "medium", "high", "xhigh"],
    loadsRules: ["AGENTS.md"],
    keys: ["CLINE_*"],
    needs: {
      hosts: host ? [host] : ["api.cline.bot", ...providerHosts(provider)],
      folders: [home, data],
      logins: cloudLogins(provider, env),
      state: { variable: "CLINE_DATA_DIR", within: "settings", seeds },
    },
    launch: ({ settings }, start) =>
      start({
        argv: ["cline", "--acp", "--auto-approve", "false", ...flagWith("--thinking", settings.agent.effort)],
        env: {
          // Otherwise the work may go to a shared daemon, which is outside the sandbox and outlives the call.
          CLINE_SESSION_BACKEND_MODE: "local",
          // An update in the background would be ended half-way with the call.
          CLINE_NO_AUTO_UPDATE: "1",
        },
        habits: { hasChosen: ["effort"], kindOf },
      }),
  };
});

/** A title starts with the name of its tool. */
function kindOf(kind: string, title: string): string {
  // Cline calls starting a subagent thinking, but the subagent then runs any command without asking.
  if (kind === "think") return "spawn_agent";
  // A GPT model has no other tool that edits, and Cline gives this one the kind "other".
  return /^apply_patch(?::|$)/.test(title) ? "edit" : kind;
}
