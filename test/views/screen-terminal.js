import { execFileSync } from "node:child_process";
import { closeSync, constants, openSync, writeSync } from "node:fs";
import { test as base, expect } from "../support/test.js";
import { inTerminal } from "../support/tmux.js";

export const RUN = ["run", "--agent-cmd", "agent"];

/** Gives a test `terminal(sandpit, args, options)`, of 80 by 24 unless it says otherwise. */
export const test = base.extend({
  terminal: ({ onTestFinished }, use) =>
    use((p, args, options) =>
      extended(inTerminal(p, args, { columns: 80, rows: 24, finished: onTestFinished, ...options })),
    ),
});

function extended(terminal) {
  const { tmux } = terminal;
  const query = (format) => tmux("display", "-p", format).trim();
  const device = query("#{pane_tty}");
  const open = (flags) => openSync(device, flags | constants.O_NOCTTY | constants.O_NONBLOCK);
  const pane = query("#{pane_pid}");
  const server = Number(query("#{pid}"));
  return {
    ...terminal,
    isOnSecondScreen: () => query("#{alternate_on}") === "1",
    /** That of `ralph`, which is the one child of the terminal's shell. */
    pid() {
      const table = execFileSync("/bin/ps", ["ax", "-o", "ppid=,pid="], { encoding: "utf8" });
      return Number(new RegExp(`^ *${pane} +(\\d+)`, "m").exec(table)[1]);
    },
    /** Types a line, and presses Enter once it has shown, as a person would. */
    async enter(text) {
      terminal.type(text);
      await terminal.shows(new RegExp(`[›│] +${text}`));
      terminal.press("Enter");
    },
    /** With `marked`, as a terminal does that tells a paste from typing. */
    paste(text, marked = true) {
      tmux("set-buffer", text, ";", "paste-buffer", ...(marked ? ["-p"] : []));
    },
    /** The terminal takes no more output while `work` goes on. */
    async whileStuck(work) {
      const file = open(constants.O_WRONLY);
      process.kill(server, "SIGSTOP");
      try {
        expect(() => {
          for (;;) writeSync(file, "\0");
        }).toThrow(/EAGAIN/);
        await work();
      } finally {
        closeSync(file);
        process.kill(server, "SIGCONT");
      }
    },
    expectRestored() {
      expect(query("#{alternate_on} #{cursor_flag} #{wrap_flag}")).toBe("0 1 1");
      const file = open(constants.O_RDONLY);
      const modes = execFileSync("/bin/stty", ["-a"], { stdio: [file, "pipe"], encoding: "utf8" }).split(/\s+/);
      closeSync(file);
      expect(modes).toEqual(expect.arrayContaining(["icanon", "echo", "isig"]));
    },
  };
}
