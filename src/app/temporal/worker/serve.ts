import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from "@temporalio/worker";
import { UsageError } from "../../../core/errors.ts";
import { count, oneLine } from "../../../core/text.ts";
import { acquireLock, type Lock } from "../../../store/lock.ts";
import { Git } from "../../../system/git/git.ts";
import { refuseOldGit } from "../../../system/git/git-version.ts";
import { requireGit } from "../../../system/git/repository.ts";
import { makePrivateFolder, ralphHome } from "../../../system/home.ts";
import { newOwnerMark } from "../../../system/process/marks.ts";
import { clearScratch } from "../../../system/process/scratch.ts";
import { ProcessTree } from "../../../system/process/tree.ts";
import { startWatchdog } from "../../../system/process/watchdog.ts";
import { dataConverter } from "../codec.ts";
import { queuesOf } from "../protocol.ts";
import { type Address, connectionOptions, Server } from "../server.ts";
import { Activities } from "./activities.ts";
import { workflowBundle } from "./bundle.ts";

/** An agent that had these could start workflows, and so run commands on every worker. */
const CREDENTIALS = /^TEMPORAL_(?:API_KEY|TLS_CLIENT_|GRPC_META_|CODEC_AUTH)/;
/** How long a run waits for the worker that has its workflow in memory, before another takes that over. */
const STICKY_MS = 2000;
/** A trunk that merges is idle for most of the time, and lasts as long as its run. */
const TRUNKS_PER_LANE = 4;

export interface Service {
  address: Address;
  lanes: number;
  env: NodeJS.ProcessEnv;
  /** The command that starts Ralph itself. */
  ralph: string[];
  /** Take no more work, and exit once what is in hand is done. */
  drain: AbortSignal;
  /** The same, but end the agents and the checks now. */
  stop: AbortSignal;
  say(text: string): void;
}

/** Serves runs until it has drained. A watchdog ends its agents if it dies. */
export async function serve(service: Service): Promise<void> {
  requireGit(service.env);
  await refuseOldGit(new Git(process.cwd(), service.env), "Temporal");
  const server = new Server(service.address, service.env);
  await server.refuseIfAbsent().catch((error) => server.close().then(() => Promise.reject(error)));
  const mark = newOwnerMark();
  const { folder, lock } = takeFolder(service.env, mark);
  const dismissWatchdog = startWatchdog(service.ralph, mark, folder);
  try {
    if (lock.dead) await new ProcessTree(lock.dead.mark).end();
    await work(service, { server, mark, folder });
  } finally {
    await new ProcessTree(mark).end();
    clearScratch(mark);
    dismissWatchdog();
    lock.release();
    await server.close();
  }
}

/** Workers on one machine each have a folder, and a new one takes over that of one that has gone. */
function takeFolder(env: NodeJS.ProcessEnv, mark: string): { folder: string; lock: Lock } {
  for (let number = 1; ; number++) {
    const folder = join(ralphHome(env), "workers", String(number));
    makePrivateFolder(folder);
    try {
      return { folder: realpathSync(folder), lock: acquireLock(folder, "worker", mark) };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
    }
  }
}

async function work(service: Service, own: { server: Server; mark: string; folder: string }): Promise<void> {
  const { address, lanes, drain, stop, say } = service;
  const { namespace, taskQueue } = address;
  const logger = new DefaultLogger("ERROR", ({ message }) => say(`Temporal: ${oneLine(message, 300)}`));
  const quiet = { logging: { filter: { core: "ERROR", other: "ERROR" } as const, forward: {} } };
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: quiet });
  const connection = await NativeConnection.connect(connectionOptions(address, service.env));

  const name = `${process.pid}@${hostname()}`;
  const queue = `${taskQueue}-worker-${randomUUID()}`;
  const env = Object.fromEntries(Object.entries(service.env).filter(([variable]) => !CREDENTIALS.test(variable)));
  const closing = new AbortController();
  const activities = new Activities({ ...own, name, queue, env, say, closing: closing.signal });
  const create = (options: WorkerOptions): Promise<Worker> =>
    Worker.create({ connection, namespace, dataConverter, maxHeartbeatThrottleInterval: 1000, ...options });
  const host = (shared: string, slots: number): Promise<Worker> =>
    create({ taskQueue: shared, activities: activities.shared, maxConcurrentActivityTaskExecutions: slots });

  const hosts = [
    await host(queuesOf(taskQueue).lanes, lanes),
    await host(queuesOf(taskQueue).merges, lanes * TRUNKS_PER_LANE),
  ];
  const helpers = [
    await create({ taskQueue: queue, activities: activities.own, maxConcurrentActivityTaskExecutions: 1000 }),
    await create({
      taskQueue,
      workflowBundle: await workflowBundle(join(ralphHome(service.env), "workers")),
      stickyQueueScheduleToStartTimeout: STICKY_MS,
    }),
  ];
  const [hosting, helping] = [hosts, helpers].map((workers) => Promise.all(workers.map((worker) => worker.run())));
  say(
    `The worker ${name} serves ${count(lanes, "lane")} of the queue ${taskQueue} at ${address.address}, in ${own.folder}`,
  );
  await Promise.race([aborted(drain), hosting, helping]);

  // Its visits still need their errands done, and perhaps their workflows run.
  say(
    activities.visits > 0
      ? "Draining: it takes no new work, and exits once it has handed in what it has."
      : "Stopping.",
  );
  activities.isDraining = true;
  void aborted(stop).then(() => activities.evictAll());
  for (const worker of hosts) worker.shutdown();
  await hosting;
  for (const worker of helpers) worker.shutdown();
  await helping;
  closing.abort();
  await connection.close();
}

function aborted(signal: AbortSignal): Promise<unknown> {
  return signal.aborted ? Promise.resolve() : once(signal, "abort");
}
