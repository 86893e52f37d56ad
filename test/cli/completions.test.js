import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { OPTIONS } from "../../src/engine/settings/options.ts";
import { RALPH } from "../support/sandpit.js";
import { expect, test, until } from "../support/test.js";
import { linkTool } from "../support/tools.js";

const FILES = { "my plan.md": "", "specs/shed.md": "", "TASKS.md": "- [ ] T12 Paint\n- [ ] T34 Sand\n" };
const ZSH = "zsh -f";
const COMPINIT = "autoload compinit; compinit -u -D";

/** The shell, and what a user has it do at its start. */
const SETUPS = [
  ["bash --norc", "source <(ralph completions bash)"],
  [ZSH, `${COMPINIT}; source <(ralph completions zsh)`],
  [ZSH, `ralph completions zsh > ~/_ralph; fpath+=(~); ${COMPINIT}`],
  ["fish --no-config", "ralph completions fish | source"],
];

/** What is typed after `ralph`, and the arguments that the command then gets. */
const TYPED = [
  ["rol\t", "rollback"],
  ["--vers\t", "--version"],
  ["help doc\t", "help|doctor"],
  ["run --max-it\t3", "run|--max-iterations|3"],
  ["run --check a --no-w\t", "run|--check|a|--no-wait"],
  ["run --protect a --prot\tb", "run|--protect|a|--protect|b"],
  ["logs --fol\t", "logs|--follow"],
  ["run --on-fail c\t", "run|--on-fail|continue"],
  ["run --on-fail=c\t", "run|--on-fail|continue"],
  ["resume --approve n\t", "resume|--approve|none"],
  ["run --every a\t", "run|--every|auto"],
  ["run --review op\t", "run|--review|opencode"],
  ["report --format m\t", "report|--format|md"],
  ["init --template bu\t", "init|--template|bugfix"],
  ["completions z\t", "completions|zsh"],
  ["run --prompt-file my\t", "run|--prompt-file|my plan.md"],
  ["run --prompt-file=my\t", "run|--prompt-file|my plan.md"],
  ["run --prompt-file my\\ p\t", "run|--prompt-file|my plan.md"],
  ["plan --template sp\tsh\t", "plan|--template|specs/shed.md"],
  ["run --tasks gith\t", "run|--tasks|github"],
  ["run --tasks my\t", "run|--tasks|my plan.md"],
  ["tasks lin\t", "tasks|linear"],
  ["plan my\t", "plan|my plan.md"],
  ["redo T1\t", "redo|T12"],
  ["rollback --ta\tT3\t", "rollback|--task|T34"],
  ["run --only T3\t", "run|--only|T34"],
  // Nothing is offered: a hidden command, another command's flag, and a file where none belongs.
  ["swee\t", "swee"],
  ["status --max-it\t", "status|--max-it"],
  ["run --max-cost my\t", "run|--max-cost|my"],
  ["tell my\t", "tell|my"],
];

/** Once the shell has its completions, `ralph` only notes its arguments. */
function withShell(p, shell) {
  for (const tool of ["tmux", shell.split(" ")[0]].filter((tool) => tool !== "bash")) linkTool(tool, p.bin);
  const script = `{ [ -s "$OUT/typed" ] && [ "$1" != task-ids ]; } || [ "$1" = ready ] || exec node '${RALPH}' "$@"\nIFS='|'; echo "$*" >> "$OUT/typed"`;
  writeFileSync(join(p.bin, "ralph"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  writeFileSync(join(p.out, "typed"), "");
  return p;
}

test.for(SETUPS)("Tab completes in %s after `%s`", async ([shell, setup], { project, onTestFinished }) => {
  const p = withShell(project(FILES), shell);
  const options = { cwd: p.dir, env: { ...p.env, LANG: "C.UTF-8", SHELL: "/bin/sh" }, encoding: "utf8" };
  const tmux = (...words) => execFileSync("tmux", ["-f", "/dev/null", "-S", join(p.base, "socket"), ...words], options);
  tmux("new-session", "-d", "-x", "200", shell);
  onTestFinished(() => tmux("kill-server"));

  const lines = [`${setup}; ralph ready`, ...TYPED.map(([keys]) => `ralph ${keys}`)];
  for (const [at, line] of lines.entries()) {
    tmux("send-keys", "-l", "--", `${line}\r`);
    await until(
      () => p.noted("typed").match(/.+/g)?.length > at,
      () => `${line} in:\n${tmux("capture-pane", "-p")}`,
    );
  }
  // A shell may put either a space or an equals sign after a flag.
  const [, ...received] = p.noted("typed").replaceAll("=", "|").split("\n");
  expect(received).toEqual(TYPED.map(([, wanted]) => wanted));
  expect(tmux("capture-pane", "-p", "-S", "-")).not.toMatch(/not found|unknown|invalid|error/i);
});

test("every setting is offered, with its help", ({ project }) => {
  const p = withShell(project({}, { git: false }), "fish");
  const offered = p.sh(`fish --no-config -c 'ralph completions fish | source; complete -C "ralph run --"'`);
  for (const [name, { help }] of Object.entries(OPTIONS)) expect(offered).toContain(`--${name}\t${help}`);
});

test("another shell is refused", async ({ project }) => {
  const refused = await project({}, { git: false }).ralph("completions", "tcsh");
  expect(refused).toExit(64);
  expect([refused.stdout, refused.stderr]).toEqual(["", expect.stringContaining("bash, zsh, fish")]);
});
