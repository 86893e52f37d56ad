import type { Sandbox } from "../process/program.ts";
import { openConfinement } from "./confinement.ts";
import type { SandboxRequest } from "./policy.ts";

/** Opens the sandbox of the level that the settings choose. There is none where nothing could be confined. */
export async function openSandbox(request: SandboxRequest): Promise<Sandbox | undefined> {
  const { sandbox, confine } = request.settings();
  if (sandbox) return (await import("./strict.ts")).openStrictSandbox(request);
  return confine ? openConfinement(request) : undefined;
}
