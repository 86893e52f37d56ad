import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { RALPH, until } from "./sandpit.js";
import { linkTool } from "./tools.js";

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
let serial = 0;

/**
 * Runs `ralph` in a real terminal, on a tmux server of its own. The terminal stays open after the command has exited.
 * A concurrent test passes its own `onTestFinished` as `finished`.
 */
export function inTerminal(p, args, { columns = 100, rows = 40, env = {}, finished = onTestFinished } = {}) {
  if (!existsSync(join(p.bin, "tmux"))) linkTool("tmux", p.bin);
  const socket = join(p.base, `tmux-${++serial}`);
  const exitFile = `${socket}.exit`;
  const options = { cwd: p.dir, env: { ...p.env, LANG: "C.UTF-8", SHELL: "/bin/sh", ...env }, encoding: "utf8" };
  const tmux = (...words) => execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...words], options);
  const command = [process.execPath, RALPH, ...p.withProofChoice(args)].map(quote).join(" ");
  const script = `trap : INT; ${command}; echo $? > ${quote(exitFile)}; exec cat`;
  tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, script, ";", "set", "status", "off");
  finished(() => tmux("kill-server"));

  const screen = () => tmux("capture-pane", "-p");
  /** With what has scrolled off, and with wrapped lines joined. */
  const history = () => tmux("capture-pane", "-p", "-J", "-S", "-");
  const exitCode = () => (existsSync(exitFile) ? readFileSync(exitFile, "utf8") : "");
  return {
    tmux,
    screen,
    history,
    shows: (wanted) =>
      until(
        () => (typeof wanted === "string" ? screen().includes(wanted) : wanted.test(screen())),
        () => `${wanted} in:\n${screen()}`,
      ),
    type: (text) => tmux("send-keys", "-l", "--", text),
    /** By tmux's names: Enter, Down, C-c. */
    press: (...keys) => tmux("send-keys", ...keys),
    resize: (width, height) => tmux("resize-window", "-x", `${width}`, "-y", `${height}`),
    /** Resolves to what `toExit` takes. */
    async done() {
      await until(
        () => exitCode().endsWith("\n"),
        () => `ralph to exit, at:\n${screen()}`,
      );
      return { code: Number(exitCode()), stdout: history(), stderr: "" };
    },
  };
}
