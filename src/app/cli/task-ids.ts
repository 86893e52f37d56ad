import { readConfigFile } from "../../engine/settings/config-file.ts";
import { chooseTasksFile } from "../../engine/settings/input.ts";
import { pastRuns } from "../../store/runs.ts";
import { openTaskSource } from "../../tasks/sources.ts";
import { print } from "../../ui/text/terminal.ts";
import { currentProject } from "./project.ts";

/** A shell expands the words that it is given, so an id with any other character is not suggested. */
const PLAIN_ID = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u;

/** Prints the ids of the latest run's tasks and of the list that is here. It asks no tracker, since a Tab must be quick. */
export default async function taskIds(): Promise<void> {
  const cwd = process.cwd();
  const [latest] = pastRuns((await currentProject()).project);
  const usual = chooseTasksFile({ cwd, promptText: null, choices: readConfigFile(cwd), tracker: null });
  const listed = await usual
    .then(async (file) => (file ? (await openTaskSource(cwd, file).read([])).tasks : []))
    .catch(() => []);
  const ids = [...(latest?.tasks ?? []), ...listed].map(({ id }) => id.replace(/^#/, ""));
  print([...new Set(ids)].filter((id) => PLAIN_ID.test(id)));
}
