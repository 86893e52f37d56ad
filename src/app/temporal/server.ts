import { Client, Connection, isGrpcServiceError } from "@temporalio/client";
import { type ClientConnectConfig, loadClientConfigProfile, toClientOptions } from "@temporalio/envconfig";
import { UsageError } from "../../core/errors.ts";
import type { Cluster } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { dataConverter } from "./codec.ts";
import type { Signals } from "./protocol.ts";

export type Address = Pick<Cluster, "address" | "namespace" | "taskQueue">;

const TIMEOUT_MS = 5000;
const STATUS = { deadlineExceeded: 4, notFound: 5, permissionDenied: 7, unauthenticated: 16 };

/** A flag wins over Temporal's variables, and those over the profile in its temporal.toml. */
export function chooseAddress(choices: Choices, env: NodeJS.ProcessEnv): Address {
  if (choices.temporal === "none") throw new UsageError("This command needs a server.", "Pass --temporal ADDRESS.");
  const { address, namespace } = profileIn(env);
  return {
    address: choices.temporal ?? address ?? "localhost:7233",
    namespace: choices.namespace ?? namespace ?? "default",
    taskQueue: choices["task-queue"] ?? (env.TEMPORAL_TASK_QUEUE || "ralph"),
  };
}

/** TLS and the API key are looked up each time, and never stored. */
export function connectionOptions(
  { address }: Address,
  env: NodeJS.ProcessEnv,
): ClientConnectConfig["connectionOptions"] {
  return readingSettings(() => toClientOptions({ ...profileIn(env), address }).connectionOptions);
}

/** An empty variable, as CI makes of a missing secret, is not set. The SDK would take it for a key, and turn TLS on. */
function profileIn(env: NodeJS.ProcessEnv): ReturnType<typeof loadClientConfigProfile> {
  const set = Object.entries(env).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return readingSettings(() => loadClientConfigProfile({ overrideEnvVars: Object.fromEntries(set) }));
}

function readingSettings<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new UsageError(
      // A parser quotes the line at fault, which may hold the key.
      `Temporal's settings cannot be read: ${(error as Error).message.split("\n")[0]}`,
      "Look at the TEMPORAL_ variables, and at temporal.toml.",
    );
  }
}

/** This client of a Temporal server gives every call a deadline. */
export class Server {
  readonly client: Client;
  readonly address: Address;

  constructor(address: Address, env: NodeJS.ProcessEnv) {
    const connection = Connection.lazy({
      ...connectionOptions(address, env),
      // The SDK's retries are turned off, because Ralph retries and tells the user that it does.
      interceptors: [],
      channelArgs: { "grpc.max_reconnect_backoff_ms": 1000 },
    });
    this.client = new Client({ connection, namespace: address.namespace, dataConverter });
    this.address = address;
  }

  ask<T>(call: (client: Client) => Promise<T>, timeoutMs = TIMEOUT_MS): Promise<T> {
    return this.client.withDeadline(Date.now() + timeoutMs, () => call(this.client));
  }

  signal<Name extends keyof Signals>(workflowId: string, name: Name, payload: Signals[Name]): Promise<void> {
    return this.ask(({ workflow }) => workflow.getHandle(workflowId).signal(name as string, payload));
  }

  async refuseIfAbsent(): Promise<void> {
    const { namespace } = this.address;
    await this.pollers().catch((error: unknown) => {
      if (!isNotFound(error)) throw this.explain(error);
      throw new UsageError(`The Temporal server has no namespace ${namespace}.`, "Name another with --namespace.");
    });
  }

  /** Resolves to how many workers have asked the task queue for work in the last few minutes. */
  async pollers(): Promise<number> {
    const { namespace, taskQueue } = this.address;
    const request = { namespace, taskQueue: { name: taskQueue } };
    const { pollers } = await this.ask(({ workflowService }) => workflowService.describeTaskQueue(request));
    return pollers.length;
  }

  /** Turns a failed call into a `UsageError`. Any other error is returned as it is. */
  explain(error: unknown): unknown {
    const cause = grpcCause(error);
    if (!cause) return error;
    const { address } = this.address;
    const detail = oneLine(cause.details.replace(/\s*(?:\(\d{4}-.*|Resolution note:.*)$/s, ""), 200).replace(/\.$/, "");
    if (cause.code === STATUS.permissionDenied || cause.code === STATUS.unauthenticated) {
      return new UsageError(
        `The Temporal server at ${address} refuses this client: ${detail}.`,
        "Set TEMPORAL_API_KEY, or the TEMPORAL_TLS_ variables.",
      );
    }
    return new UsageError(
      `No Temporal server answers at ${address}: ${cause.code === STATUS.deadlineExceeded ? "it timed out" : detail}.`,
      "Start one, as with `temporal server start-dev`, or look at the address and the TEMPORAL_TLS_ variables.",
    );
  }

  close(): Promise<void> {
    return this.client.connection.close();
  }
}

export function isNotFound(error: unknown): boolean {
  return grpcCause(error)?.code === STATUS.notFound || /NotFoundError$/.test((error as Error).name);
}

function grpcCause(error: unknown): { code: number; details: string } | null {
  if (isGrpcServiceError(error)) return error;
  return error instanceof Error ? grpcCause(error.cause) : null;
}

export function millisecondsOf(time: { seconds?: unknown; nanos?: number | null } | null | undefined): number {
  return Number(time?.seconds ?? 0) * 1000 + Math.floor((time?.nanos ?? 0) / 1e6);
}
