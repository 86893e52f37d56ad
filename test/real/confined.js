import { DONE, withBubblewrap, withNamedAgent, writeHome } from "../sandbox/support.js";
import { test as base, taskList } from "../support/test.js";

export const ONE_TASK = { "TASKS.md": taskList(1) };
export const HOME_FILES = { ".bashrc": "mine\n", ".ssh/id_ed25519": "a key\n" };
export const HARM = { write: "echo changed >> ~/.bashrc", read: "cat ~/.ssh/id_ed25519" };

export const test = base.extend({
  /** A `Sandpit` with bubblewrap, and with a named agent that runs `script` and then claims its task. */
  confined: ({ project }, use) =>
    use((script, { files = ONE_TASK, login } = {}) => {
      const p = withNamedAgent(withBubblewrap(project(files)), `${script}\nwork; ${DONE}`, login);
      writeHome(p, HOME_FILES);
      return p;
    }),
}).concurrent;

export const succeeded = (p, note = "succeeded") => p.noted(note).split("\n").filter(Boolean);
