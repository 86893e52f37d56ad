import { emitKeypressEvents, type Interface, type Key as Keypress } from "node:readline";
import { inert } from "../../core/text.ts";

/** An input is a key that was pressed, or pasted text that has been joined into one line. */
export type Input = { key: Keypress } | { pasted: string };

const MARK_PASTES = { on: "\x1b[?2004h", off: "\x1b[?2004l" };
/** Esc also begins the arrow keys, so it is a key of its own only after a silence. */
const DECODING = { escapeCodeTimeout: 50 } as unknown as Interface;
const SIGNAL_KEYS: Record<string, NodeJS.Signals> = { "\x03": "SIGINT", "\x1a": "SIGTSTP" };

export const isPrintable = ({ sequence = "" }: Keypress): boolean => /^\P{Cc}+$/u.test(sequence);
const isText = (key: Keypress): boolean => isPrintable(key) || /^[\r\n\t]$/.test(key.sequence ?? "");

/** Reads the terminal key by key, until the function that it returns is called. Ctrl+C and Ctrl+Z stay signals. */
export function readKeys(onInput: (input: Input) => void): () => void {
  const { stdin, stdout } = process;
  let burst: Keypress[] = [];
  let inPaste = false;

  const deliver = (): void => {
    const keys = burst;
    burst = [];
    // Not every terminal marks a paste, but nobody presses two keys in the same instant.
    const isBurst = keys.filter(isText).length > 1;
    let pasted = "";
    const endText = (): void => {
      if (pasted) onInput({ pasted: inert(pasted.replace(/\r\n|[\r\n\t]/g, " ")) });
      pasted = "";
    };
    for (const key of keys) {
      if (key.name === "paste-start" || key.name === "paste-end") inPaste = key.name === "paste-start";
      else if (inPaste || (isBurst && isText(key))) pasted += key.sequence;
      else {
        endText();
        onInput({ key });
      }
    }
    endText();
  };

  const onKeypress = (_: unknown, key: Keypress): void => {
    const signal = SIGNAL_KEYS[key.sequence?.at(-1) ?? ""];
    if (signal) process.kill(process.pid, signal);
    else if (burst.push(key) === 1) queueMicrotask(deliver);
  };

  // A terminal that closes fails the next read. Ralph ignores that error and handles the SIGHUP instead.
  if (stdin.listenerCount("error") === 0) stdin.on("error", () => {});
  emitKeypressEvents(stdin, DECODING);
  stdin.setRawMode(true).on("keypress", onKeypress).resume();
  stdout.write(MARK_PASTES.on);
  return () => {
    stdout.write(MARK_PASTES.off);
    stdin.off("keypress", onKeypress).setRawMode(false).pause();
  };
}
