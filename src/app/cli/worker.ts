import { parseChoices } from "../../engine/settings/choices.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { clockTime, print } from "../../ui/text/terminal.ts";
import { refuseMissingSdk } from "../temporal/sdk.ts";
import { STOP_SIGNALS } from "./hangup.ts";
import { ralphScript } from "./host.ts";
import type { Invocation } from "./program.ts";

/** SIGTERM drains the worker. Ctrl+C, a closed terminal or a second signal also ends its agents. */
export default async function worker({ flags: { lanes, ...flags } }: Invocation): Promise<void> {
  const { env } = process;
  const choices = parseChoices({ ...flags, parallel: lanes }, (key) => (key === "parallel" ? "--lanes" : `--${key}`));
  const fromFile = readConfigFile(process.cwd());
  const [drain, stop] = [new AbortController(), new AbortController()];
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      if (signal !== "SIGTERM" || drain.signal.aborted) stop.abort();
      drain.abort();
    });
  }
  refuseMissingSdk("worker");
  const [{ serve }, { chooseAddress }] = await Promise.all([
    import("../temporal/worker/serve.ts"),
    import("../temporal/server.ts"),
  ]);
  await serve({
    address: chooseAddress({ ...fromFile, ...choices }, env),
    lanes: choices.parallel ?? 1,
    env,
    ralph: [process.execPath, ralphScript()],
    drain: drain.signal,
    stop: stop.signal,
    say: (text) => print([`${clockTime(Date.now(), Date.now())}  ${text}`]),
  });
}
