import { field, print } from "../views/terminal.ts";
import { Git } from "../workspace/git.ts";
import { requireGit } from "../workspace/repository.ts";

export default async function init(): Promise<void> {
  requireGit(process.env);
  const git = new Git(process.cwd(), process.env);
  const root = await git.ask(["rev-parse", "--show-toplevel"]);
  if (root === null) await git.run(["init", "--quiet"]);
  print([
    root === null
      ? `Started a git repository in ${git.root}.`
      : `This folder is already in the git repository ${root}.`,
    ...field("Next", 'describe the work in PROMPT.md, or list it in TASKS.md as "- [ ] task" lines; then ralph run'),
  ]);
}
