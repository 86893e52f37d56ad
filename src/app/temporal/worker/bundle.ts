import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { writeWhole } from "../logs.ts";

/** Bundles the workflow with the installed SDK's runtime. That takes seconds, so the bundle is cached in `folder`. */
export async function workflowBundle(folder: string): Promise<{ codePath: string }> {
  const workflowsPath = fileURLToPath(new URL("temporal-workflow.js", import.meta.url));
  const { version } = createRequire(import.meta.url)("@temporalio/worker/package.json");
  const hash = createHash("sha256").update(readFileSync(workflowsPath)).digest("hex").slice(0, 12);
  const codePath = join(folder, `workflow-${version}-${hash}.js`);
  if (!existsSync(codePath))
    writeWhole(codePath, (await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") })).code);
  return { codePath };
}
