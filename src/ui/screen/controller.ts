import { UsageError } from "../../core/errors.ts";
import { type Need, needKey, needsOf } from "../../core/needs.ts";
import { type Message, send } from "../../store/inbox.ts";
import { runnerOf } from "../../store/lock.ts";
import { postReply } from "../replies.ts";
import type { UserReply } from "../web/protocol.ts";
import { Editor } from "./editor.ts";
import type { Input } from "./keyboard.ts";
import { Pager } from "./line-buffer.ts";
import type { ScreenModel } from "./model.ts";

const NOTICE_MS = 6000;

/** A prompt is asked at the foot of the screen. Anything irreversible takes a word and Enter, not a stray key. */
interface Prompt {
  label: string;
  need?: Need;
  /** Returns the next prompt, the reply to post, or a message to show. */
  submit(text: string): Prompt | UserReply | string;
}

const TELL_PROMPT: Prompt = { label: "Tell the next iteration", submit: (text) => ({ kind: "tell", text }) };

/** Only a screen that watches another process has `detach`. */
export interface RunLocation {
  project: string;
  folder: string;
  detach?(): void;
}

/** Handles the keys. They reach the run in the same way as a command from another terminal. */
export class Controller {
  readonly #model: ScreenModel;
  readonly #location: RunLocation;
  #notice = { text: "", at: 0 };
  /** The user has cancelled the run from this screen. */
  isStopping = false;
  pager: Pager | null = null;
  prompt: (Prompt & { editor: Editor }) | null = null;

  constructor(model: ScreenModel, location: RunLocation) {
    this.#model = model;
    this.#location = location;
  }

  /** Lists the run's needs, starting with the one that the user is replying to. */
  get needs(): Need[] {
    const needs = needsOf(this.#model.state);
    const replied = this.prompt?.need;
    const at = replied ? needs.findIndex((need) => needKey(need) === needKey(replied)) : 0;
    // If that need was settled elsewhere, no other question may appear above what the user is typing.
    return at < 0 ? [] : [...needs.slice(at), ...needs.slice(0, at)];
  }

  get hints(): [key: string, label: string][] {
    const { prompt, pager, needs } = this;
    const when = (applies: unknown, key: string, label: string): [string, string][] => (applies ? [[key, label]] : []);
    if (prompt) return [...when(prompt.need && needs.length > 1, "Tab", "next"), ["Esc", "back"]];
    const isLive = this.#model.state.phase !== "interrupted";
    return [
      ...when(needs[0], "a", needs[0]?.kind === "question" ? "answer" : "approve"),
      ...when(isLive, "p", this.#isPaused ? "resume" : "pause"),
      ["t", "tell"],
      ["o", pager ? "overview" : "output"],
      ...when(pager, "↑↓ PgUp End", "scroll"),
      ...when(isLive, "c", "cancel"),
      ...when(this.#location.detach, "q", "detach"),
    ];
  }

  notice(now: number): string | null {
    return now - this.#notice.at < NOTICE_MS ? this.#notice.text : null;
  }

  say(text: string): void {
    this.#notice = { text, at: Date.now() };
  }

  /** If an action fails, the screen shows why and keeps the text that was typed. */
  take(input: Input): void {
    try {
      if (this.prompt) this.#type(this.prompt, input);
      else if ("key" in input && !input.key.ctrl && !input.key.meta) this.#press(input.key.name ?? "");
      else if ("key" in input && input.key.name === "escape") this.pager = null;
    } catch (error) {
      this.say(error instanceof UsageError ? error.message : `That did not work: ${(error as Error).message}`);
    }
  }

  get #isPaused(): boolean {
    const { phase, isPausing } = this.#model.state;
    return phase === "paused" || isPausing === true;
  }

  #press(name: string): void {
    if (name === "p") this.#pauseOrResume();
    else if (name === "t") this.#open(TELL_PROMPT);
    else if (name === "a") this.#open(this.needs[0] ? replyPrompt(this.needs[0]) : "Nothing waits for you.");
    else if (name === "c")
      this.#open({ label: "Cancel the run? Type yes or no", submit: (text) => this.#cancel(text) });
    else if (name === "o") this.pager = this.pager ? null : new Pager(this.#model.output);
    else if (name === "q") this.#location.detach?.();
    else this.pager?.scroll(name);
  }

  #type({ editor, need, submit }: Prompt & { editor: Editor }, input: Input): void {
    const name = "key" in input ? input.key.name : null;
    const next = need && this.needs[1];
    if (name === "escape") this.#open("");
    else if (name === "tab" && next && editor.text === "") this.#open(replyPrompt(next));
    else if (name === "return" || name === "enter") this.#submit(submit(editor.text));
    else editor.take(input);
  }

  #submit(result: Prompt | UserReply | string): void {
    const run = { folder: this.#location.folder, state: this.#model.state };
    this.#open(typeof result !== "string" && "kind" in result ? postReply(run, result) : result);
  }

  #cancel(confirmation: string): string {
    if (!isYes(confirmation)) return "";
    this.#send({ kind: "cancel" });
    this.isStopping = true;
    return "";
  }

  #open(next: Prompt | string): void {
    this.prompt = typeof next === "string" ? null : { ...next, editor: new Editor() };
    this.say(typeof next === "string" ? next : "");
  }

  #pauseOrResume(): void {
    const { phase, settings, isPausing } = this.#model.state;
    if (phase === "paused") this.#send({ kind: "resume", settings });
    else this.#submit({ kind: isPausing ? "keep-going" : "pause" });
  }

  #send(message: Message): void {
    const holder = runnerOf(this.#location.project, this.#model.state);
    const instead = `Use \`ralph ${message.kind}\`.`;
    if (!holder) throw new UsageError("The run is not live.", instead);
    // Between two of Claude Code's hooks there is no runner to take the message.
    if (holder.parked) throw new UsageError(`The run is in Claude Code. ${instead}`, instead);
    send(this.#location.folder, holder, message);
  }
}

function replyPrompt(need: Need): Prompt {
  const prompt = (label: string, submit: Prompt["submit"]): Prompt => ({ label, need, submit });
  if (need.kind === "gate") {
    const release: UserReply = { kind: "release", task: need.task.id };
    return prompt("Start this task? Type yes or no", (text) => (isYes(text) ? release : "It goes on waiting."));
  }
  const { iteration } = need;
  if (need.kind === "question") return prompt("Your answer", (text) => ({ kind: "answer", iteration, text }));
  const why = prompt("What is wrong with it?", (text) => ({ kind: "reject", iteration, text }));
  return prompt(`Keep this work (ralph diff ${iteration})? Type yes or no`, (text) =>
    isYes(text) ? { kind: "approve", iteration } : why,
  );
}

function isYes(text: string): boolean {
  if (!/^(?:y|yes|n|no)$/i.test(text.trim())) throw new UsageError("That is neither yes nor no.", "Type one of them.");
  return /^y/i.test(text.trim());
}
