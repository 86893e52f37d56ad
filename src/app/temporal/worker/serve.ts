import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { hostname } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  bundleWorkflowCode,
  DefaultLogger,
  NativeConnection,
  Runtime,
  Worker,
  type WorkerOptions,
} from "@temporalio/worker";
import { UsageError } from "../../../core/errors.ts";
import { count, oneLine } from "../../../core/text.ts";
import { acquireLock, type Lock } from "../../../store/lock.ts";
import { replaceFile } from "../../../system/files/record.ts";
import { Git } from "../../../system/git/git.ts";
import { refuseOldGit, requireGit } from "../../../system/git/repository.ts";
import { makePrivateFolder, ralphHome } from "../../../system/home.ts";
import { newOwnerMark } from "../../../system/process/marks.ts";
import { endProcesses, startWatchdog } from "../../../system/process/tree.ts";
import { dataConverter } from "../codec.ts";
import { queuesOf } from "../protocol.ts";
import { type Address, connectionOptions, Server } from "../server.ts";
import { Activities } from "./activities.ts";

/** An agent that had these could start workflows, and so run commands on every worker. */
const CREDENTIALS = /^TEMPORAL_(?:API_KEY|TLS_CLIENT_|GRPC_META_|CODEC_AUTH)/;
/** A run waits this long for the worker that has its workflow in memory, before another takes that over. */
const STICKY_MS = 2000;
/** The integration lane of a parallel run is idle for most of the time, and its lease lasts as long as the run. */
const INTEGRATIONS_PER_LANE = 4;

export interface ServeOptions {
  address: Address;
  lanes: number;
  env: NodeJS.ProcessEnv;
  ralph: string[];
  /** On this signal, the worker takes no more work, and exits once its current iterations are done. */
  drain: AbortSignal;
  /** On this signal, it also ends its agents and checks at once. */
  stop: AbortSignal;
  say(text: string): void;
}

/** Serves runs until it has drained. A watchdog ends its agents if it dies. */
export async function serve(options: ServeOptions): Promise<void> {
  requireGit(options.env);
  await refuseOldGit(new Git(process.cwd(), options.env), "Temporal");
  const server = new Server(options.address, options.env);
  await server.refuseIfAbsent().catch((error) => server.close().then(() => Promise.reject(error)));
  const mark = newOwnerMark();
  const { folder, lock } = takeFolder(options.env, mark);
  const dismissWatchdog = startWatchdog(options.ralph, mark, folder);
  try {
    if (lock.dead) await endProcesses(lock.dead.mark);
    await work(options, { server, mark, folder });
  } finally {
    await endProcesses(mark);
    dismissWatchdog();
    lock.release();
    await server.close();
  }
}

/** Workers on one machine each have a folder, and a new worker takes over the folder of one that has exited. */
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

async function work(options: ServeOptions, own: { server: Server; mark: string; folder: string }): Promise<void> {
  const { address, lanes, drain, stop, say } = options;
  const { namespace, taskQueue } = address;
  const logger = new DefaultLogger("ERROR", ({ message }) => say(`Temporal: ${oneLine(message, 300)}`));
  const quiet = { logging: { filter: { core: "ERROR", other: "ERROR" } as const, forward: {} } };
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: quiet });
  const connection = await NativeConnection.connect(connectionOptions(address, options.env));

  const name = `${process.pid}@${hostname()}`;
  const queue = `${taskQueue}-worker-${randomUUID()}`;
  const env = Object.fromEntries(Object.entries(options.env).filter(([variable]) => !CREDENTIALS.test(variable)));
  const closing = new AbortController();
  const activities = new Activities({ ...own, name, queue, env, say, closing: closing.signal });
  const create = (more: WorkerOptions): Promise<Worker> =>
    Worker.create({ connection, namespace, dataConverter, maxHeartbeatThrottleInterval: 1000, ...more });
  const leaseWorker = (shared: string, slots: number): Promise<Worker> =>
    create({ taskQueue: shared, activities: activities.shared, maxConcurrentActivityTaskExecutions: slots });

  const leaseWorkers = [
    await leaseWorker(queuesOf(taskQueue).lanes, lanes),
    await leaseWorker(queuesOf(taskQueue).merges, lanes * INTEGRATIONS_PER_LANE),
  ];
  const stepWorkers = [
    await create({ taskQueue: queue, activities: activities.own, maxConcurrentActivityTaskExecutions: 1000 }),
    await create({
      taskQueue,
      workflowBundle: await workflowBundle(join(ralphHome(options.env), "workers")),
      stickyQueueScheduleToStartTimeout: STICKY_MS,
    }),
  ];
  const [leasing, stepping] = [leaseWorkers, stepWorkers].map((workers) =>
    Promise.all(workers.map((worker) => worker.run())),
  );
  say(
    `The worker ${name} serves ${count(lanes, "lane")} of the queue ${taskQueue} at ${address.address}, in ${own.folder}`,
  );
  await Promise.race([aborted(drain), leasing, stepping]);

  // The open leases still need their steps performed, and perhaps their workflows run.
  say(
    activities.leases > 0
      ? "Draining: it takes no new work, and exits once it has handed in what it has."
      : "Stopping.",
  );
  activities.isDraining = true;
  void aborted(stop).then(() => activities.evictAll());
  for (const worker of leaseWorkers) worker.shutdown();
  await leasing;
  for (const worker of stepWorkers) worker.shutdown();
  await stepping;
  closing.abort();
  await connection.close();
}

async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}

/** Bundles the workflow with the installed SDK's runtime. That takes seconds, so the bundle is cached in `folder`. */
async function workflowBundle(folder: string): Promise<{ codePath: string }> {
  const workflowsPath = fileURLToPath(new URL("temporal-workflow.js", import.meta.url));
  const { version } = createRequire(import.meta.url)("@temporalio/worker/package.json");
  const hash = createHash("sha256").update(readFileSync(workflowsPath)).digest("hex").slice(0, 12);
  const codePath = join(folder, `workflow-${version}-${hash}.js`);
  if (!existsSync(codePath))
    replaceFile(codePath, (await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") })).code);
  return { codePath };
}
