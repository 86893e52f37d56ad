// Leaves behind a daemon that is as hard to find as it can be: orphaned, in its own session, and deaf to SIGTERM.
// On Linux it has an empty environment too. Elsewhere the environment is all that Ralph can know it by.
import { spawn } from "node:child_process";
import { once } from "node:events";

const daemon = spawn("/bin/sh", ["-c", `trap '' TERM INT HUP; echo ready; exec "$0/sleep" 600`, process.argv[2]], {
  detached: true,
  env: process.platform === "linux" ? {} : process.env,
  stdio: ["ignore", "pipe", "ignore"],
});
await once(daemon.stdout, "data");
process.exit(0);
