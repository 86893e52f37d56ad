import { join } from "node:path";
import * as z from "zod";
import { EFFORTS } from "../core/settings.ts";
import { overAcp } from "./acp/named.ts";
import type { Call } from "./agent.ts";
import { variablesIn } from "./environment.ts";
import { text } from "./json-lines.ts";
import { homeOf, hostOf, readSettings, withSettingsFile } from "./user-settings.ts";

const FILES = ["settings.json", "auth.v2.file", "auth.v2.key", "mcp.json", "AGENTS.md", "skills"];
const settingsFile = z.object({ customModels: z.array(z.object({ baseUrl: text, apiKey: text })) });

/** Over ACP, Droid ignores its flags for a model and an effort, so those are chosen in the session. */
export const droid = overAcp((env) => {
  const home = join(env.FACTORY_HOME_OVERRIDE || homeOf(env), ".factory");
  const models = readSettings(join(home, "settings.json"), settingsFile)?.customModels ?? [];
  return {
    advice: { product: "Droid", logIn: "run `droid` once to log in, or set a valid FACTORY_API_KEY" },
    payer: "your Factory account, or to a custom model's key",
    countsRequests: false,
    efforts: EFFORTS,
    loadsRules: ["AGENTS.md"],
    keys: ["FACTORY_*", ...models.flatMap(({ apiKey }) => variablesIn(apiKey))],
    needs: {
      hosts: ["api.factory.ai", "api.eu.factory.ai", ...models.flatMap(({ baseUrl }) => hostOf(baseUrl) ?? [])],
      folders: [home],
      logins: [],
      state: { variable: "FACTORY_HOME_OVERRIDE", within: ".factory", seeds: FILES.map((name) => join(home, name)) },
    },
    launch: ({ call }, start) =>
      withSettingsFile(call, { extension: "json", content: blockingHook(call) }, (file) =>
        start({
          argv: ["droid", "exec", "--output-format", "acp", "--settings", file],
          // An update in the background would be ended half-way with the call.
          env: { FACTORY_DROID_AUTO_UPDATE_ENABLED: "false" },
          habits: { askingMode: "normal", stopsAtRefusal: true },
        }),
      ),
  };
});

/**
 * Droid does not ask before it starts a subagent, which runs in a daemon that neither the permissions nor the sandbox
 * would hold. Nor does it ask before a command on the user's own list, which a read-only call must not run.
 */
function blockingHook({ readOnly }: Call): string {
  const hooks = [{ type: "command", command: "echo 'This run does not allow that tool.' >&2; exit 2" }];
  return JSON.stringify({ hooks: { PreToolUse: [{ matcher: readOnly ? "^(Task|Execute)$" : "^Task$", hooks }] } });
}
