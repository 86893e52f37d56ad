import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { linkTool } from "./tools.js";

/** The Chromium on PATH, with a home of its own in `folder`. It looks up no name, so it reaches only loopback. */
export function launchChromium(folder) {
  const home = join(folder, "browser");
  mkdirSync(home);
  linkTool("chromium", home);
  return chromium.launch({
    executablePath: join(home, "chromium"),
    env: { PATH: "/usr/bin:/bin", HOME: home },
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}
