type Example = [command: string, effect?: string];

/** What each command's help ends with. */
export const EXAMPLES: Record<string, Example[]> = {
  ralph: [
    ["ralph demo", "new here? a whole run, with no key and no network"],
    ["ralph init", "set this project up"],
    ['ralph plan "Add API keys"', "have an agent write the tasks"],
    ["ralph run", "work through them"],
    ["ralph help run", "a command's flags and examples"],
  ],
  run: [
    ["ralph run", "use the PROMPT.md or the task list that is here"],
    ["ralph run --parallel 5", "five tasks at once"],
    ['ralph run "Make the tests pass" --max-iterations 10'],
    ['ralph run --tasks docs/plan.md --check "make test"'],
    ['ralph run --agent-cmd "my-agent --headless"'],
    ["ralph run --temporal localhost:7233 --parallel 20 --detach"],
  ],
  demo: [
    ["ralph demo", "needs no key and no network"],
    ["ralph demo --plain", "as a log would show it"],
  ],
  init: [
    ["ralph init", "write the files that are missing"],
    ["ralph init --yes --agent codex", "with no questions, for Codex"],
    ["ralph init --template bugfix", "with a PROMPT.md to fill in"],
  ],
  doctor: [
    ["ralph doctor", "examine what `ralph run` would do"],
    ["ralph doctor --parallel 3 --sandbox", "the same, for a run with these flags"],
  ],
  plan: [
    ['ralph plan "Add API keys"', "from an idea"],
    ["ralph plan specs/", "from a folder of specs"],
    ["ralph plan --replan", "after a run that got stuck"],
    ["ralph plan --to github --label ralph", "file the open tasks as issues"],
  ],
  tasks: [
    ["ralph tasks", "the list that a run would find"],
    ["ralph tasks docs/plan.md --json", "another file, for a script"],
    ["ralph tasks github --label ralph", "issues, in the order of a run"],
  ],
  status: [
    ["ralph status", "how it stands, and what to type next"],
    ["ralph status --watch", "the live view, from another terminal"],
    ["ralph status --all --json", "every project, for a script"],
  ],
  logs: [
    ["ralph logs --follow", "every iteration, shortened, as it happens"],
    ["ralph logs 3", "the whole of iteration 3"],
  ],
  diff: [
    ["ralph diff --stat", "the files that the run changed"],
    ["ralph diff 3", "what iteration 3 changed"],
  ],
  report: [
    ["ralph report", "write the page, and print its path"],
    ["ralph report --out report.md", "as Markdown, in this folder"],
  ],
  ui: [
    ["ralph ui", "print an address to open in a browser"],
    ["ralph ui --port 8080", "on a port that you can forward over SSH"],
  ],
  pause: [["ralph pause", "it then waits for `ralph resume`"]],
  resume: [
    ["ralph resume", "after a pause, Ctrl+C or a crash"],
    ["ralph resume --max-cost 80", "after a limit, with a higher one"],
    ["ralph resume --retry", "after you have mended what blocked a task"],
  ],
  cancel: [["ralph cancel", "as Ctrl+C does in the run's own terminal"]],
  rollback: [
    ["ralph rollback 3", "take back all that came after iteration 3"],
    ["ralph rollback 0", "take back the whole run"],
    ["ralph rollback --undo", "change your mind"],
  ],
  recover: [
    ["ralph recover FOLDER", "every file in a folder that a summary has named"],
    ["ralph recover FOLDER .env", "only one of them"],
  ],
  clean: [
    ["ralph clean --dry-run", "see what would go"],
    ["ralph clean", "remove all but the latest run"],
  ],
  tell: [['ralph tell "The staging database is down, so use SQLite"']],
  sign: [['ralph sign "Search for a helper before you write one"']],
  answer: [['ralph answer "Use Postgres"'], ['ralph answer --task T4 "Keep the old route"']],
  approve: [
    ["ralph approve", "whatever waits for you"],
    ["ralph approve T4", "one of several"],
  ],
  reject: [['ralph reject "It must not change the public API"']],
  worker: [["ralph worker --temporal localhost:7233 --lanes 2", "two agents at once"]],
  attach: [["ralph attach 20260101-120000-000 --temporal localhost:7233"]],
  completions: [
    ["source <(ralph completions bash)", "in ~/.bashrc"],
    ["source <(ralph completions zsh)", "in ~/.zshrc, after compinit"],
    ["ralph completions fish | source", "in ~/.config/fish/config.fish"],
  ],
};

export function examplesText(name: string): string {
  const examples = EXAMPLES[name] ?? [];
  const width = Math.max(...examples.map(([command, effect]) => (effect ? command.length : 0)));
  const lines = examples.map(([command, effect]) => (effect ? `${command.padEnd(width)}  # ${effect}` : command));
  return lines.length > 0 ? ["\nExamples:", ...lines].join("\n  ") : "";
}
