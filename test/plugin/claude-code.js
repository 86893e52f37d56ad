// Stands in for Claude Code's process: runs each hook that it is sent as its own child, and sends back the result.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

process.on("message", async ({ id, command, env, event }) => {
  const hook = spawn("/bin/sh", ["-c", command], { env });
  hook.stdin.on("error", () => {}).end(JSON.stringify(event));
  process.send({ pid: hook.pid });
  const [stdout, stderr, [code]] = await Promise.all([text(hook.stdout), text(hook.stderr), once(hook, "close")]);
  process.send({ id, code, stdout, stderr });
});
