// OpenCode, Kilo, Cline and pi each reach many providers of models, and name them in much the same way.
import { AWS_KEYS, GOOGLE_KEYS } from "./environment.ts";

const HOSTS = new Map([
  ["anthropic", ["api.anthropic.com"]],
  ["openai", ["api.openai.com", "chatgpt.com"]],
  ["google", ["generativelanguage.googleapis.com"]],
  ["openrouter", ["openrouter.ai"]],
  ["github-copilot", ["api.githubcopilot.com"]],
  ["opencode", ["opencode.ai"]],
]);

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

/** Returns the hosts of all known providers for one that is unknown, or not named. */
export function providerHosts(provider: string): string[] {
  return HOSTS.get(provider) ?? [...HOSTS.values()].flat();
}

/** Lists the variables of a provider's login. `name` may go on to name a model. */
export function providerKeys(name: string): string[] {
  const [word] = /^[a-z\d]+/.exec(name) ?? [];
  return word ? (IRREGULAR.get(word) ?? [`${word.toUpperCase()}_*`]) : [];
}
