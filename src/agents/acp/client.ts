import {
  type AnyMessage,
  type ClientContext,
  client,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
  type Stream,
} from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Exit, Program } from "../../system/process/program.ts";
import type { CallContext } from "../agent.ts";
import type { CallMonitor } from "../call-monitor.ts";
import { type Fault, statusOfKind } from "../failures.ts";
import { parseLine, text } from "../json-lines.ts";
import { withoutCommand } from "../prompt-text.ts";
import { decidePermission } from "./permissions.ts";
import { Updates } from "./updates.ts";

/** These hooks follow an agent that reports its subagents outside the protocol. */
export interface Subagents {
  /** Receives each line of stdout that is not a message of the protocol. */
  onLine?(line: string): void;
  onSession?(id: string): void;
}

interface Conversation extends Omit<CallContext, "env"> {
  monitor: CallMonitor;
  program: Pick<Program, "argv" | "env">;
  subagents: Subagents;
}

/** In these modes an agent asks before it writes. The strictest comes first. */
const ASKING_MODES = ["read-only", "default"];
const AUTH_REQUIRED = -32000;
/** JSON-RPC uses these codes for an invalid request, an unknown method and invalid parameters. */
const PROTOCOL_ERRORS = [-32600, -32601, -32602];

const rpcMessage = z.looseObject({ jsonrpc: z.literal("2.0") });
const errorData = z
  .object({ errorKind: text, errorName: text, details: text })
  .catch({ errorKind: "", errorName: "", details: "" });
/** Older agents report their model here, and not among the session's options. */
const olderModels = z.object({ models: z.object({ currentModelId: z.string() }) });

/** Starts the agent, gives a new session the prompt, and answers its requests until the turn ends. */
export async function runConversation(conversation: Conversation): Promise<Exit> {
  const { monitor, call, settings, program, subagents } = conversation;
  const updates = new Updates(monitor, call);
  let incoming: ReadableStreamDefaultController<AnyMessage> | undefined;
  const running = monitor.start({
    ...program,
    keepsStdinOpen: true,
    onStdout(line) {
      const message = parseLine(rpcMessage, line);
      // The library would print to the terminal about an update that it does not know, so it gets no notifications.
      if (message && "id" in message) incoming?.enqueue(message as AnyMessage);
      else if (message?.method === "session/update") updates.add(message.params);
      else subagents.onLine?.(line);
    },
  });
  const stream: Stream = {
    readable: new ReadableStream({
      start(controller) {
        incoming = controller;
      },
      cancel() {
        incoming = undefined;
      },
    }),
    writable: new WritableStream({ write: (message) => void running.stdin.write(`${JSON.stringify(message)}\n`) }),
  };
  const gone = running.exit.finally(() => incoming?.close());

  const turn = client({ name: "ralph" })
    .onRequest("session/request_permission", ({ params: { toolCall, options } }) => {
      const { allowed, missing } = decidePermission(updates.askedAbout(toolCall), call, settings);
      monitor.deny(missing);
      const option = options.find(({ kind }) => kind === (allowed ? "allow_once" : "reject_once"));
      const fallback = allowed ? options.find(({ kind }) => kind === "allow_always") : undefined;
      const optionId = (option ?? fallback)?.optionId;
      return { outcome: optionId === undefined ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
    })
    .connectWith(stream, (agent) => takeTurn(agent, conversation, updates))
    .catch((error: unknown) => {
      // Any other error means that the connection has closed, and the exit then tells why.
      if (error instanceof RequestError) monitor.fail(faultOf(error));
      else running.dismissIn(0);
    })
    .finally(() => {
      incoming = undefined;
      running.stdin.end();
    });
  const [exit] = await Promise.all([gone, turn]);
  return exit;
}

async function takeTurn(
  agent: ClientContext,
  { monitor, call, settings, subagents }: Conversation,
  updates: Updates,
): Promise<void> {
  const { protocolVersion, agentCapabilities } = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    const message = `it speaks version ${protocolVersion} of ACP, and Ralph speaks ${PROTOCOL_VERSION}`;
    return monitor.fail({ message, fix: "use a release of the agent that speaks that version" });
  }
  const session = await agent.request("session/new", {
    cwd: call.cwd,
    mcpServers: [],
    ...(agentCapabilities?.sessionCapabilities?.additionalDirectories && { additionalDirectories: [call.readable] }),
  });
  const { sessionId, modes } = session;
  subagents.onSession?.(sessionId);
  const modeId = ASKING_MODES.find((wanted) => modes?.availableModes.some(({ id }) => id === wanted));
  if (call.readOnly && modeId && modeId !== modes?.currentModeId) {
    await agent.request("session/set_mode", { sessionId, modeId });
  }
  const model = await chooseModel(agent, session, settings.agent.model);
  const prompt = [{ type: "text" as const, text: withoutCommand(call.prompt) }];
  const response = await agent.request("session/prompt", { sessionId, prompt });
  updates.end(response, model);
}

/** Returns the model in use, if the agent names it. */
async function chooseModel(
  agent: ClientContext,
  session: NewSessionResponse,
  wanted: string | null,
): Promise<string | null> {
  const { sessionId, configOptions } = session;
  const option = configOptions?.find(({ category }) => category === "model");
  if (wanted === null) {
    return option ? String(option.currentValue) : (olderModels.safeParse(session).data?.models.currentModelId ?? null);
  }
  if (option) await agent.request("session/set_config_option", { sessionId, configId: option.id, value: wanted });
  else await agent.request("session/set_model", { sessionId, modelId: wanted });
  return wanted;
}

/** Gemini CLI gives the HTTP status as the code. */
function faultOf({ code, message, data }: RequestError): Fault {
  const { errorKind, errorName, details } = errorData.parse(data);
  return {
    message: details ? `${message}: ${details}` : message,
    status: code === AUTH_REQUIRED ? 401 : (statusOfKind(errorKind || errorName) ?? (code > 0 ? code : undefined)),
    ...(PROTOCOL_ERRORS.includes(code) && { fix: "correct what it names, or update the agent" }),
  };
}
