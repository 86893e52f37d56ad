// A real Temporal server, and real workers that share nothing but a bare repository.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { Sandpit, until } from "../support/sandpit.js";

/** Histories are renewed as early as Ralph allows, so that every longer test continues as new. */
const EARLY_RENEWAL = ["limit.historyCount.suggestContinueAsNew=100"];

export class DevServer {
  static async start(scratch, settings = EARLY_RENEWAL) {
    const server = new DevServer(mkdtempSync(join(scratch, "temporal-")), await freePort(), settings);
    await server.start();
    return server;
  }

  constructor(folder, port, settings) {
    Object.assign(this, { folder, port, settings, address: `127.0.0.1:${port}` });
  }

  async start() {
    const options = [
      "--headless",
      "--log-level",
      "error",
      "--db-filename",
      join(this.folder, "db"),
      "--port",
      this.port,
    ];
    const dynamic = this.settings.flatMap((setting) => ["--dynamic-config-value", setting]);
    this.child = spawn(temporalCli(), ["server", "start-dev", ...options, ...dynamic], {
      env: { HOME: this.folder },
      stdio: ["ignore", "pipe", "ignore"],
    });
    await Promise.race([
      once(this.child.stdout, "data"),
      once(this.child, "exit").then(([code]) => Promise.reject(new Error(`The server exited with ${code}.`))),
    ]);
  }

  async kill() {
    if (this.child.kill("SIGKILL")) await once(this.child, "exit");
  }
}

function temporalCli() {
  const path = process.env.PATH.split(":")
    .map((folder) => join(folder, "temporal"))
    .find(existsSync);
  if (!path) throw new Error("These tests need `temporal` on PATH, as from conda-forge's temporalio-cli.");
  return path;
}

export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  listener.close();
  return port;
}

/** A line to the server that a test can cut. */
export async function lineTo(address) {
  const sockets = new Set();
  const listener = createServer((near) => {
    const far = connect(address.split(":")[1], "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  return {
    address: `127.0.0.1:${listener.address().port}`,
    cut() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** A sandpit whose project has a remote, and a task queue of its own. */
export class Team extends Sandpit {
  /** `bundles` is a folder with the workflow's bundle, which saves each worker the making of it. */
  constructor(scratch, files, { address, bundles }) {
    super(scratch, files);
    Object.assign(this, { address, bundles, remote: join(this.base, "remote.git"), workers: [] });
    this.env.TEMPORAL_TASK_QUEUE = this.base.split("/").at(-1);
    this.git("init", "-q", "--bare", this.remote);
    this.git("remote", "add", "origin", this.remote);
    this.git("push", "-q", "origin", "main");
  }

  /** Resolves once it serves. Its agent finds the worker's name in `$WORKER`. */
  async worker({ lanes = 1, address = this.address, env = {}, name = `w${this.workers.length + 1}` } = {}) {
    const home = join(this.base, name);
    mkdirSync(join(home, "state"), { recursive: true });
    if (this.bundles) cpSync(this.bundles, join(home, "state", "workers"), { recursive: true });
    const worker = this.start(["worker", "--temporal", address, "--lanes", String(lanes)], {
      cwd: home,
      env: { HOME: home, RALPH_HOME: join(home, "state"), WORKER: name, ...env },
    });
    this.workers.push(Object.assign(worker, { name, home }));
    await worker.prints(" serves ");
    return worker;
  }

  workerNamed = (name) => this.workers.find((worker) => worker.name === name);
  startThere = (...args) => this.startRun("--temporal", this.address, ...args);
  runThere = (...args) => this.startThere(...args).done;

  runId = () => this.runFolder().split("/").at(-1);
  branch = () => `ralph/run-${this.runId()}`;
  onRemote = (...args) => this.git("--git-dir", this.remote, ...args);
  /** Gives the remote a pre-receive hook. */
  onPush = (script) => writeFileSync(join(this.remote, "hooks/pre-receive"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  landed = (branch = this.branch()) => this.onRemote("log", "--reverse", "--format=%s", `main..${branch}`).split("\n");
  notes = (prefix) => readdirSync(this.out).filter((name) => name.startsWith(prefix));
  eventsOf = (type) => this.events().filter((event) => event.type === type);
  sleepers = () => this.survivors().filter((row) => row.includes("/out/sleep"));
  agentsAlive = () => this.survivors().filter((row) => row.includes(this.bin) || row.includes("/out/sleep"));
  reaches = (wanted) => until(async () => (await this.status()).state === wanted, `the run to be ${wanted}`);

  /** Temporal's own command. */
  temporal = (...args) =>
    execFileSync(temporalCli(), [...args, "--address", this.address], {
      env: { HOME: this.home },
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });

  /** The ids of the run's executions, the oldest first, each with its history as Temporal prints it. */
  histories() {
    const show = (...args) =>
      JSON.parse(this.temporal("workflow", "show", "-w", `ralph-${this.runId()}`, "-o", "json", ...args));
    const all = [show()];
    for (;;) {
      const [{ data }] = all[0].events[0].workflowExecutionStartedEventAttributes.input.payloads;
      const earlier = all[0].events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
      const previous = earlier ?? JSON.parse(Buffer.from(data, "base64")).previous;
      if (!previous) return all;
      all.unshift(show("-r", previous));
    }
  }
}

/** Has a worker make the bundle, and resolves to a folder that holds only that. */
export async function makeBundles(scratch, address) {
  const team = new Team(scratch, {}, { address });
  const worker = await team.worker();
  worker.child.kill("SIGTERM");
  await worker.done;
  const bundles = mkdtempSync(join(scratch, "bundles-"));
  cpSync(join(worker.home, "state", "workers"), bundles, { recursive: true, filter: (path) => !path.endsWith("/1") });
  return bundles;
}
