import { createRequire } from "node:module";
import manifest from "../../../package.json" with { type: "json" };
import { UsageError } from "../../core/errors.ts";

type Package = keyof typeof manifest.peerDependencies;

const FOR_CLIENT: Package[] = ["@temporalio/client", "@temporalio/envconfig"];
const FOR_WORKER: Package[] = [...FOR_CLIENT, "@temporalio/worker", "@temporalio/workflow", "@temporalio/activity"];

/** Call this before importing any other file of this folder. Temporal's packages are large, so they are optional. */
export function refuseMissingSdk(role: "client" | "worker"): void {
  const wanted = role === "client" ? FOR_CLIENT : FOR_WORKER;
  if (wanted.every(isInstalled)) return;
  const packages = wanted.map((name) => `${name}@${manifest.peerDependencies[name]}`);
  throw new UsageError(
    "Temporal's packages are not installed.",
    `Install them beside Ralph: npm install -g ${packages.join(" ")}`,
  );
}

function isInstalled(name: Package): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve(name));
  } catch {
    return false;
  }
}
