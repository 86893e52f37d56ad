import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { connect, createSecureServer } from "node:http2";
import { join } from "node:path";
import { freePort, lineTo } from "./cluster.js";
import { expect, expectLandedOnce, taskList, test } from "./support.js";

const ONE = [{ "TASKS.md": taskList(1) }, "work; claim"];
const refusal = (cause) => ({ code: 64, stderr: expect.stringContaining(cause) });

test("no server, no namespace and no worker each give their cause", async ({ team }) => {
  const t = team(...ONE);
  const nowhere = `127.0.0.1:${await freePort()}`;
  expect(await t.run("--temporal", nowhere)).toMatchObject(refusal(`No Temporal server answers at ${nowhere}`));
  expect(await t.ralph("worker", "--temporal", nowhere)).toMatchObject(refusal("No Temporal server answers"));
  expect(await t.ralph("worker", "--temporal", "none")).toMatchObject(refusal("needs a server"));
  expect(await t.runThere("--namespace", "absent")).toMatchObject(refusal("has no namespace absent"));
  expect(await t.runThere()).toMatchObject(refusal(`ralph worker --temporal ${t.address}`));
  expect(await t.ralph("attach", "20260101-120000-000", "--temporal", t.address)).toMatchObject(
    refusal("does not have"),
  );
  expect((await t.ralph("status")).stderr).toContain("no run");
});

test("doctor looks for the server, a worker and the remote", async ({ team }) => {
  const t = team(...ONE);
  const doctor = (address) => t.ralph("doctor", "--agent-cmd", "agent", "--temporal", address);
  const problem = (cause) => ({ code: 1, stdout: expect.stringContaining(cause) });
  expect(await doctor(`127.0.0.1:${await freePort()}`)).toMatchObject(problem("No Temporal server answers"));
  expect(await doctor(t.address)).toMatchObject(problem("No worker serves"));
  await t.worker();
  expect(await doctor(t.address)).toExit(0);
  t.git("remote", "remove", "origin");
  expect(await doctor(t.address)).toMatchObject(problem("has no git remote"));
});

test("no remote, and one that cannot be pushed to, each give their cause", async ({ team }) => {
  const t = team(...ONE);
  await t.worker();
  renameSync(t.remote, `${t.remote}.away`);
  expect(await t.runThere()).toMatchObject(refusal("git push failed with the remote"));
  t.git("remote", "remove", "origin");
  expect(await t.runThere()).toMatchObject(refusal("has no git remote"));
});

test("a worker that cannot reach the remote, or has no agent, ends the run with that cause", async ({ team }) => {
  const t = team(...ONE);
  const rewrite = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "url./absent.insteadOf", GIT_CONFIG_VALUE_0: t.remote };
  const far = await t.worker({ env: rewrite });
  expect((await t.runThere()).stdout).toMatch(/On the worker .*git fetch failed/);
  far.child.kill("SIGTERM");
  await far.done;

  await t.worker();
  expect((await t.ralph("resume", "--agent", "codex")).stdout).toMatch(/On the worker .*codex/);
  expect(await t.ralph("resume", "--agent-cmd", "agent")).toExit(0);
});

test.for([[[]], [["--detach"]]])("Ctrl+C during the first push begins nothing, with %j", async ([flags], { team }) => {
  const t = team(...ONE);
  await t.worker();
  t.onPush(`touch ${t.out}/pushing; ${t.out}/sleep 600`);
  const run = t.startThere(...flags);
  await t.agentReaches("pushing");
  run.child.kill("SIGINT");

  expect(await run.done).toMatchObject({ code: 130, stderr: expect.stringContaining("No work was begun") });
  expect(t.sleepers()).toEqual([]);
  expect((await t.ralph("status")).stderr).toContain("no run");
});

test("a worker takes its server and its queue from the settings file of its folder", async ({ team }) => {
  const t = team(...ONE);
  t.write({ "ralph.config.toml": `temporal = "${t.address}"\ntask-queue = "filed"\nparallel = 3\n` });
  await t
    .start(["worker"], { env: { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` } })
    .prints(`serves 1 lane of the queue filed at ${t.address}`);
});

test("attach tells a clone the server's new address", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(1) }, "hang");
  const [line] = await Promise.all([lineTo(t.address), t.worker()]);
  expect(await t.run("--temporal", line.address, "--detach")).toExit(0);
  line.cut();
  expect(await t.ralph("cancel")).toMatchObject(refusal("may not have stopped"));

  expect(await t.ralph("attach", t.runId(), "--temporal", t.address)).toExit(0);
  expect((await t.ralph("status")).stdout).toContain(`on Temporal, at ${t.address}`);
  expect(await t.ralph("cancel")).toExit(0);
});

test("a start that would push the user's commit of a secret is refused", async ({ team }) => {
  const t = team(...ONE);
  await t.worker();
  t.sh("echo A=1 > .env; git add .env; git commit -qm Mine");
  expect(await t.runThere()).toMatchObject(refusal("they hold .env"));
  expect(t.onRemote("log", "--all", "--format=%s")).toBe("start");
});

test.for([
  [["--copy", ".env"], "--copy cannot go with --temporal"],
  [["--notify", "desktop", "--detach"], "--notify cannot go with --detach"],
  [["--tasks", "new.md"], "Workers see only what is committed"],
])("%j is refused", async ([flags, cause], { team }) => {
  const t = team(...ONE);
  t.write({ "new.md": taskList(1) });
  expect(await t.runThere(...flags)).toMatchObject(refusal(cause));
});

/** A front for the server that speaks TLS, and lets only the bearer of `key` through. */
async function guardedFront(t, key, onTestFinished) {
  const [certificate, secret] = ["front.crt", "front.key"].map((name) => join(t.base, name));
  const subject = ["-subj", "/CN=front.test", "-addext", "subjectAltName=DNS:front.test"];
  const leaf = ["-addext", "basicConstraints=critical,CA:FALSE", "-keyout", secret, "-out", certificate];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, ...leaf], { stdio: "ignore" });
  const back = connect(`http://${t.address}`);
  const front = createSecureServer({ cert: readFileSync(certificate), key: readFileSync(secret) });
  front.on("stream", (near, headers) => {
    near.on("error", () => {});
    if (headers.authorization !== `Bearer ${key}`) {
      const refused = { "content-type": "application/grpc", "grpc-status": "16", "grpc-message": "bad key" };
      return near.respond(refused, { endStream: true });
    }
    const { authorization, ...rest } = headers;
    const far = back.request({ ...rest, ":scheme": "http" }).on("error", () => near.close());
    const trailers = {};
    far.on("trailers", (sent) => Object.assign(trailers, sent));
    far.on("response", (response) => {
      if (near.closed) return;
      near.respond(response, { endStream: "grpc-status" in response, waitForTrailers: true });
      far.pipe(near.on("wantTrailers", () => near.sendTrailers(trailers)));
    });
    near.on("close", () => far.close(8)).pipe(far);
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    front.close();
    back.destroy();
  });
  return { address: `127.0.0.1:${front.address().port}`, certificate };
}

test("the namespace, TLS and the API key come from Temporal's variables and profile", async ({
  team,
  onTestFinished,
}) => {
  const t = team(...ONE);
  t.temporal("operator", "namespace", "create", "-n", "night");
  const { address, certificate } = await guardedFront(t, "open-sesame", onTestFinished);
  const variables = {
    TEMPORAL_NAMESPACE: "night",
    TEMPORAL_API_KEY: "open-sesame",
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: certificate,
    TEMPORAL_TLS_SERVER_NAME: "front.test",
  };
  await t.worker({ address, env: variables });

  t.env.TEMPORAL_CONFIG_FILE = join(t.base, "temporal.toml");
  const profile = (key) => `[profile.default]\nnamespace = "night"\napi_key = "${key}"
[profile.default.tls]\nserver_ca_cert_path = "${certificate}"\nserver_name = "front.test"\n`;
  writeFileSync(t.env.TEMPORAL_CONFIG_FILE, profile("wrong"));
  expect(await t.run("--temporal", address)).toMatchObject(refusal("refuses this client: bad key"));
  writeFileSync(t.env.TEMPORAL_CONFIG_FILE, profile("open-sesame"));
  expect(await t.run("--temporal", address)).toExit(0);
  expectLandedOnce(t, 1);
  expect(t.events()[0].input.temporal.namespace).toBe("night");
  expect(readFileSync(t.journalFile(), "utf8")).not.toContain("open-sesame");
});
