import { AWS_KEYS, GOOGLE_KEYS, MODEL_KEYS } from "../environment.ts";
import type { Config } from "./settings.ts";

/** Most providers' variables start with the first word of their name. These are the exceptions, by that word. */
const IRREGULAR = new Map([
  ["alibaba", ["ALIBABA_*", "DASHSCOPE_API_KEY"]],
  ["amazon", AWS_KEYS],
  ["azure", ["AZURE_API_KEY", "AZURE_COGNITIVE_SERVICES_API_KEY"]],
  ["github", ["GITHUB_TOKEN"]],
  ["google", [...GOOGLE_KEYS, "GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"]],
  ["huggingface", ["HF_TOKEN"]],
  ["moonshotai", ["MOONSHOT_API_KEY"]],
  ["sap", ["AICORE_SERVICE_KEY"]],
  ["togetherai", ["TOGETHER_API_KEY"]],
  ["vercel", ["AI_GATEWAY_API_KEY"]],
  ["volcengine", ["ARK_*"]],
  ["zai", ["ZHIPU_API_KEY"]],
  ["zhipuai", ["ZHIPU_API_KEY"]],
]);

/** The variables that OpenCode logs in with. Unless Ralph names the model, the project's settings may choose any. */
export function opencodeKeys({ model, smallModel, providers }: Config, named: string | null): string[] {
  const ofModels = [named ?? model, smallModel].flatMap((each) => {
    const [word] = /^[a-z\d]+/.exec(each) ?? [];
    return word ? (IRREGULAR.get(word) ?? [`${word.toUpperCase()}_*`]) : [];
  });
  const ofSettings = Object.values(providers).flatMap(({ env, options = {} }) => [
    ...env,
    ...[...JSON.stringify(options).matchAll(/\{env:(\w+)\}/g)].map(([, name = ""]) => name),
  ]);
  return ["OPENCODE_*", ...ofModels, ...ofSettings, ...(named ? [] : MODEL_KEYS)].filter(Boolean);
}
