// The tables of docs/reference.md, made from the code's own definitions. `npm run generate` writes them.
import { EXIT_BUG, EXIT_TERMINATED, EXIT_USAGE } from "../src/app/cli/exit.ts";
import { GROUPS, program } from "../src/app/cli/program.ts";
import { EXIT_CODES } from "../src/core/events.ts";
import { OPTIONS } from "../src/engine/settings/options.ts";

/** Where the manual says more of a command. */
const COMMAND_PAGES = {
  run: "running.md",
  init: "getting-started.md#1-set-the-project-up",
  doctor: "getting-started.md#3-look-for-problems",
  plan: "tasks.md#letting-the-agent-plan",
  tasks: "tasks.md",
  verify: "proof.md#verifying-a-branch",
  status: "watching.md",
  diff: "git.md#going-back",
  report: "watching.md#reports",
  ui: "watching.md#the-dashboard",
  pause: "running.md#stopping-and-resuming",
  resume: "running.md#stopping-and-resuming",
  cancel: "running.md#stopping-and-resuming",
  rollback: "git.md#going-back",
  redo: "git.md#one-task",
  recover: "git.md#getting-files-back",
  clean: "git.md#cleaning-up",
  tell: "watching.md#steering-a-run",
  sign: "watching.md#steering-a-run",
  lessons: "watching.md#lessons",
  answer: "watching.md#answering-questions",
  approve: "watching.md#approving-work",
  reject: "watching.md#approving-work",
  worker: "temporal.md#workers",
  attach: "temporal.md#following-a-run",
  completions: "#completions",
};

const MEANINGS = {
  complete:
    "No task is open, or none that `--only` or `redo` chose. Every check passed, and every closed task has a proof. `--proof off` asks for none.",
  "checks-failed": "A check still fails",
  "max-iterations": "The limit on iterations",
  budget: "The limit on cost, time or tokens",
  stalled: "The agent is [getting nowhere](running.md#when-the-agent-gets-nowhere)",
  blocked:
    "A person is needed: a blocked task, a question, an approval, a denied command, an impossible goal, work that could not be delivered, a full disk, or a git error",
  "agent-error": "The agent [failed](agents.md#when-the-agent-fails)",
  unproven: "No task is open and every check passed, but a task has [no proof](proof.md#unproven-work)",
  cancelled: "Ctrl+C or `ralph cancel`",
};

const TABLES = { commands, settings, "exit-codes": exitCodes };
const GENERATED = /(<!-- generated: (\S+) -->\n).*?(<!-- end -->)/gs;

/** The page, with what stands between its marks made afresh. */
export function withFreshTables(page) {
  return page.replace(GENERATED, (_, open, name, close) => `${open}\n${TABLES[name]()}\n\n${close}`);
}

function commands() {
  const ralph = program(() => {});
  const visible = ralph.createHelp().visibleCommands(ralph);
  const shown = ralph.commands.filter((command) => visible.includes(command));
  const rows = shown.flatMap((command) => {
    const usage = code(`ralph ${command.name()} ${command.usage().replace("[options]", "").trim()}`.trim());
    const page = COMMAND_PAGES[command.name()];
    const taken = command.options.filter(isSetting).map((option) => option.name());
    const job = `${sentence(command.description())}.${taken.length > 0 ? ` It takes ${describeSettings(taken)}.` : ""}`;
    const own = command.options.filter((option) => !isSetting(option));
    return [
      [page ? `[${usage}](${page})` : usage, "", job],
      ...own.map(({ flags, description }) => ["", code(flags), sentence(description)]),
    ];
  });
  return table(["Command", "Flag", "Job"], rows);
}

/** `plan` has a `--tasks` of its own. */
function isSetting(option) {
  return option.helpGroupHeading === `${OPTIONS[option.name()]?.group}:`;
}

function describeSettings(taken) {
  const parts = GROUPS.flatMap((group) => {
    const all = namesIn(group);
    const [within, without] = [true, false].map((wanted) => all.filter((name) => taken.includes(name) === wanted));
    const flags = (names) => names.map((name) => code(`--${name}`));
    if (without.length === 0) return group;
    return within.length <= without.length ? flags(within) : `${group} (less ${flags(without).join(", ")})`;
  });
  return taken.length === Object.keys(OPTIONS).length ? "every setting" : `these settings: ${parts.join(", ")}`;
}

function settings() {
  const rows = GROUPS.flatMap((group) =>
    namesIn(group).map((name, at) => {
      const { value, repeats, help } = OPTIONS[name];
      const [, text, fallback = value ? "" : "off"] = /^(.*?)(?: \(default: (.*)\))?$/.exec(help);
      const flag = code(value ? `--${name} ${value}` : `--${name}`);
      return [at === 0 ? group : "", flag, fallback, `${sentence(text)}${repeats ? ". Repeats." : ""}`];
    }),
  );
  return table(["Group", "Flag", "Default", "Meaning"], rows);
}

function exitCodes() {
  const rows = [
    ...Object.entries(EXIT_CODES).map(([outcome, exit]) => [exit, code(outcome), MEANINGS[outcome]]),
    [EXIT_TERMINATED, code("cancelled"), "SIGTERM, or the terminal closing"],
    [EXIT_USAGE, "", "Bad usage, settings or input, or a run is already live here"],
    [EXIT_BUG, "", "A bug in Ralph"],
  ];
  return table(
    ["Exit", "`outcome`", "Meaning"],
    rows.sort(([one], [other]) => one - other),
  );
}

const namesIn = (group) => Object.keys(OPTIONS).filter((name) => OPTIONS[name].group === group);
const code = (text) => `\`${text}\``;
/** A help text that opens with a list of values keeps their case. */
const sentence = (text) => (/^\w+, .* or |^\w+ by default/.test(text) ? text : text[0].toUpperCase() + text.slice(1));

function table(head, rows) {
  const line = (cells) =>
    `|${cells.map((cell) => `${cell === "" ? "" : ` ${cell}`} `.replaceAll("|", "\\|")).join("|")}|`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n");
}
