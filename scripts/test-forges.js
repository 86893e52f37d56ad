// Runs the tests against a real Gitea server, and a GitHub stand-in that is held to GitHub's schemas.
import { join } from "node:path";
import { install } from "./install.js";
import { root, run, VITEST } from "./offline.js";

install(join(root, "test/forges"));
run([...VITEST, "--project", "forges", ...process.argv.slice(2)]);
