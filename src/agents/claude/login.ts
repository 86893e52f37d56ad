import * as z from "zod";
import { parseLine, text } from "../json-lines.ts";
import { type Ask, type Login, unanswered } from "../login.ts";
import { REMEDIES } from "./failures.ts";

const status = z.object({ loggedIn: z.boolean(), apiProvider: text, apiKeySource: text, subscriptionType: text });

export async function claudeLogin(ask: Ask): Promise<Login> {
  // A version without this command refuses --json. With no flag, it would take the words for a prompt.
  const { stdout } = await ask(["claude", "auth", "status", "--json"]);
  const answer = parseLine(status, stdout);
  if (!answer) return unanswered("claude auth status");
  const { loggedIn, apiProvider, apiKeySource, subscriptionType } = answer;
  if (!loggedIn) return { state: "out", detail: REMEDIES.logIn };
  if (apiProvider !== "firstParty")
    return { state: "unknown", detail: `it leaves that to ${apiProvider}`, subscription: false };
  if (apiKeySource) return { state: "in", detail: `has a key, from ${apiKeySource}`, subscription: false };
  if (subscriptionType) return { state: "in", detail: "is logged in to a subscription", subscription: true };
  return { state: "in", detail: "is logged in" };
}
