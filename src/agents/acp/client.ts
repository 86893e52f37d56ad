import {
  type AnyMessage,
  type ClientContext,
  client,
  PROTOCOL_VERSION,
  RequestError,
  type Stream,
} from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Exit, Program } from "../../system/process/program.ts";
import type { CallContext } from "../agent.ts";
import type { CallMonitor } from "../call-monitor.ts";
import { type Fault, leadingStatus, statusOfKind } from "../failures.ts";
import { parseLine, text } from "../json-lines.ts";
import { withoutCommand } from "../prompt-text.ts";
import type { Habits } from "./habits.ts";
import { chooseOptions } from "./options.ts";
import { decidePermission } from "./permissions.ts";
import { Updates } from "./updates.ts";

interface Conversation extends Omit<CallContext, "env"> {
  monitor: CallMonitor;
  program: Pick<Program, "argv" | "env">;
  habits: Habits;
}

/** In these modes an agent asks before it writes. The strictest comes first. */
const ASKING_MODES = ["read-only", "default"];
const GO_ON = "This run's permissions do not allow that, and nobody is here to approve it. Go on without it.";
/** An agent that is refused this often in one call will not get further, and its work is judged as it stands. */
const MAX_REFUSALS = 20;
const AUTH_REQUIRED = -32000;
/** JSON-RPC uses these codes for an invalid request, an unknown method and invalid parameters. */
const PROTOCOL_ERRORS = [-32600, -32601, -32602];

const rpcMessage = z.looseObject({ jsonrpc: z.literal("2.0") });
const errorData = z
  .preprocess(
    (data) => (typeof data === "string" ? { details: data } : data),
    z.object({ errorKind: text, errorName: text, details: text }),
  )
  .catch({ errorKind: "", errorName: "", details: "" });

/** Starts the agent, gives a new session the prompt, and answers its requests until the turn ends. */
export async function runConversation(conversation: Conversation): Promise<Exit> {
  const { monitor, call, settings, program, habits } = conversation;
  const updates = new Updates(monitor, call, habits);
  let incoming: ReadableStreamDefaultController<AnyMessage> | undefined;
  const running = monitor.start({
    ...program,
    keepsStdinOpen: true,
    onStdout(line) {
      const message = parseLine(rpcMessage, line);
      // The library would print to the terminal about an update that it does not know, so it gets no notifications.
      if (message && "id" in message) incoming?.enqueue(message as AnyMessage);
      else if (message?.method === "session/update") updates.add(message.params);
      else habits.onLine?.(line);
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
      updates.awaitsWord ||= !allowed;
      const option = options.find(({ kind }) => kind === (allowed ? "allow_once" : "reject_once"));
      const fallback = allowed ? options.find(({ kind }) => kind === "allow_always") : undefined;
      const optionId = (option ?? fallback)?.optionId;
      return { outcome: optionId === undefined ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
    })
    .connectWith(stream, (agent) => takeTurn(agent, conversation, updates, running.stateFolder))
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
  { monitor, call, settings, habits }: Conversation,
  updates: Updates,
  stateFolder: string | undefined,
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
  habits.onSession?.(sessionId, stateFolder);
  const isOffered = (wanted: string): boolean => modes?.availableModes.some(({ id }) => id === wanted) ?? false;
  const modeId = habits.askingMode ?? (call.readOnly ? ASKING_MODES.find(isOffered) : undefined);
  if (modeId && modeId !== modes?.currentModeId) {
    await agent.request("session/set_mode", { sessionId, modeId });
  }
  const { model, fault } = await chooseOptions(agent, session, settings.agent, habits);
  if (fault) return monitor.fail(fault);
  updates.model = model;

  const say = (text: string) => agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  let response = await say(withoutCommand(call.prompt));
  for (let told = 0; habits.stopsAtRefusal && told < MAX_REFUSALS && updates.stoppedAtRefusal(response); told++) {
    response = await say(GO_ON);
  }
  updates.end(response);
}

/** Gemini CLI gives the HTTP status as the code. */
function faultOf({ code, message, data }: RequestError): Fault {
  const { errorKind, errorName, details } = errorData.parse(data);
  return {
    message: details ? `${message}: ${details}` : message,
    status:
      code === AUTH_REQUIRED
        ? 401
        : (statusOfKind(errorKind || errorName) ?? (code > 0 ? code : leadingStatus(details))),
    ...(PROTOCOL_ERRORS.includes(code) && { fix: "correct what it names, or update the agent" }),
  };
}
