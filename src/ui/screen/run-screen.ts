import { projectFolder, runFolder } from "../../system/home.ts";
import { describeEvent } from "../text/describe-event.ts";
import type { RunView } from "../text/plain-view.ts";
import { print } from "../text/terminal.ts";
import { Screen } from "./screen.ts";

/** Returns the live screen for a run in this process. When it closes, it prints the past events and the summary. */
export function runScreen(home: string): RunView {
  let screen: Screen | undefined;
  let isAsking = false;
  let isStopping = false;
  const close = (): void => {
    screen?.close();
    print(screen?.takeNewEvents() ?? []);
  };
  return {
    show(event, state) {
      const project = (): string => projectFolder(home, state.input.root);
      screen ??= new Screen(state, { project: project(), folder: runFolder(project(), state.runId) });
      screen.show(event, state);
      if ((event.type === "run-started" || event.type === "run-resumed") && !isAsking) screen.open();
      if (event.type !== "run-ended") return;
      close();
      print(describeEvent(event, state));
    },
    say: (text) => (screen?.isOpen ? screen.say(text) : print(isAsking ? [] : ["", text], process.stderr)),
    stopping() {
      isStopping = true;
      screen?.stopping();
    },
    async whileAsking(ask, signal) {
      await screen?.untilPromptCloses(signal);
      if (signal.aborted) return "replied";
      close();
      isAsking = true;
      try {
        const asked = await ask();
        if (asked === "replied" && !isStopping) screen?.open();
        return asked;
      } finally {
        isAsking = false;
      }
    },
    close,
  };
}
