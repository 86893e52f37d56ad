import type { ClientContext, NewSessionResponse, SessionConfigOption } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { AgentChoice } from "../../core/settings.ts";
import type { Fault } from "../failures.ts";
import { text } from "../json-lines.ts";
import type { Habits } from "./habits.ts";

/** Older agents report their model here, and not among the session's options. */
const olderModels = z.object({ models: z.object({ currentModelId: z.string() }) });
const selection = z.object({ options: z.array(z.object({ value: text })) }).catch({ options: [] });

/** Sets the session's model and effort. Returns the model in use, if the agent names it, or why an effort is refused. */
export async function chooseOptions(
  agent: ClientContext,
  session: NewSessionResponse,
  { model, effort }: AgentChoice,
  { hasChosen = [] }: Habits,
): Promise<{ model: string | null; fault?: Fault }> {
  const { sessionId } = session;
  let options = session.configOptions ?? [];
  const find = (wanted: string): SessionConfigOption | undefined => options.find(({ category }) => category === wanted);
  const set = async ({ id: configId }: SessionConfigOption, value: string): Promise<void> => {
    // The levels of effort may change with the model.
    options =
      (await agent.request("session/set_config_option", { sessionId, configId, value })).configOptions ?? options;
  };

  const models = find("model");
  const inUse =
    model ??
    (models ? String(models.currentValue) : olderModels.safeParse(session).data?.models.currentModelId) ??
    null;
  if (model && !hasChosen.includes("model")) {
    if (models) await set(models, model);
    else await agent.request("session/set_model", { sessionId, modelId: model });
  }
  if (!effort || hasChosen.includes("effort")) return { model: inUse };

  const efforts = find("thought_level");
  const levels = selection.parse(efforts).options.map(({ value }) => value);
  if (!efforts || !levels.includes(effort)) {
    const offered = levels.length > 0 ? `only ${levels.join(", ")}` : "no levels of effort";
    const message = `it cannot take the effort ${effort}: with this model, it offers ${offered}`;
    return { model: inUse, fault: { message, fix: "give another effort, or --effort default" } };
  }
  await set(efforts, effort);
  return { model: inUse };
}
