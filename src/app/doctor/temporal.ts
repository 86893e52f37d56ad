import type { Choices } from "../../engine/settings/choices.ts";
import type { Git } from "../../system/git/git.ts";
import { sharedRemote } from "../temporal/client/preconditions.ts";
import { refuseMissingSdk } from "../temporal/sdk.ts";
import type { Findings } from "./findings.ts";

/** Reports whether a run on Temporal would find a remote, a server and a worker. */
export async function reportTemporal(findings: Findings, git: Git, choices: Choices): Promise<void> {
  if (choices.temporal === undefined || choices.temporal === "none") return;
  await findings.attempt("git", () => sharedRemote(git));
  if (await findings.passes("run", () => findWorker(choices, git.env)))
    findings.add("run", "ok", `The Temporal server at ${choices.temporal} answers, and has a worker.`);
  findings.add("run", "note", "The agent and the checks are examined on this machine, and not on the workers.");
}

async function findWorker(choices: Choices, env: NodeJS.ProcessEnv): Promise<void> {
  refuseMissingSdk("client");
  const [{ chooseAddress, Server }, { refuseIfUnserved }] = await Promise.all([
    import("../temporal/server.ts"),
    import("../temporal/client/start.ts"),
  ]);
  const server = new Server(chooseAddress(choices, env), env);
  await refuseIfUnserved({ server }).finally(() => server.close());
}
