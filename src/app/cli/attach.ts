import { UsageError } from "../../core/errors.ts";
import { RUN_BRANCH } from "../../core/run-branch.ts";
import { parseChoices } from "../../engine/settings/choices.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { addressFile, loadRun } from "../../store/runs.ts";
import { replaceFile } from "../../system/files/record.ts";
import { runFolder } from "../../system/home.ts";
import { describeStatus } from "../../ui/text/status.ts";
import { print } from "../../ui/text/terminal.ts";
import { refuseMissingSdk } from "../temporal/sdk.ts";
import type { Invocation } from "./program.ts";
import { currentProject } from "./project.ts";
import { warn } from "./temporal-sync.ts";

/** Copies a run on Temporal into this clone's records, so that the other commands can show and steer it. */
export default async function attach({ args: [given = ""], flags }: Invocation): Promise<void> {
  const runId = given.replace(RUN_BRANCH, "").replace(/^ralph-/, "");
  if (!/^\d{8}-\d{6}-\d{3}$/.test(runId))
    throw new UsageError(
      `"${given}" is not the id of a run.`,
      `It follows ${RUN_BRANCH} in the name of the run's branch.`,
    );
  const choices = { ...readConfigFile(process.cwd()), ...parseChoices(flags) };
  const { root, project } = await currentProject();
  refuseMissingSdk("client");
  const [{ RunClient }, { chooseAddress }] = await Promise.all([
    import("../temporal/client/run-client.ts"),
    import("../temporal/server.ts"),
  ]);
  const address = chooseAddress(choices, process.env);
  const folder = runFolder(project, runId);
  const client = new RunClient({ runId, root, folder, address }, process.env, warn);
  await client.catchUp({ files: true }).finally(() => client.close());
  // Later commands call this address, even if the journal names an earlier one.
  replaceFile(addressFile(folder), JSON.stringify({ address: address.address, namespace: address.namespace }));
  print(describeStatus(loadRun(project, runId), Date.now()));
}
