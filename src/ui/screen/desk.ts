import { UsageError } from "../../core/errors.ts";
import { type Need, needKey, needsOf } from "../../core/needs.ts";
import { type Message, send } from "../../store/inbox.ts";
import { runnerOf } from "../../store/lock.ts";
import { Editor } from "./editor.ts";
import type { Intent } from "./header.ts";
import type { Input } from "./keyboard.ts";
import { Pager } from "./pager.ts";
import { cancelPrompt, type Prompt, replyPrompt, tellPrompt } from "./prompts.ts";
import type { Scene } from "./scene.ts";

const NOTICE_MS = 6000;

/** Where a run is kept. A view that only watches the run can also be left. */
export interface Seat {
  project: string;
  folder: string;
  detach?(): void;
}

/** What the keys do. They reach the run as a command in another terminal would. */
export class Desk {
  readonly #scene: Scene;
  readonly #seat: Seat;
  #notice = { text: "", at: 0 };
  intent: Intent = null;
  pager: Pager | null = null;
  prompt: (Prompt & { editor: Editor }) | null = null;

  constructor(scene: Scene, seat: Seat) {
    this.#scene = scene;
    this.#seat = seat;
  }

  /** The one that is being replied to comes first, and the others follow in their turn. */
  get needs(): Need[] {
    const needs = needsOf(this.#scene.state);
    const replied = this.prompt?.need;
    const at = replied ? needs.findIndex((need) => needKey(need) === needKey(replied)) : 0;
    // Once it is settled elsewhere, another's question must not stand over what is being typed.
    return at < 0 ? [] : [...needs.slice(at), ...needs.slice(0, at)];
  }

  get hints(): [key: string, does: string][] {
    const { prompt, pager, needs } = this;
    const when = (holds: unknown, key: string, does: string): [string, string][] => (holds ? [[key, does]] : []);
    if (prompt) return [...when(prompt.need && needs.length > 1, "Tab", "next"), ["Esc", "back"]];
    const isLive = this.#scene.state.phase !== "interrupted";
    return [
      ...when(needs[0], "a", needs[0]?.kind === "question" ? "answer" : "approve"),
      ...when(isLive, "p", this.#isHeld ? "resume" : "pause"),
      ["t", "tell"],
      ["o", pager ? "overview" : "output"],
      ...when(pager, "↑↓ PgUp End", "scroll"),
      ...when(isLive, "c", "cancel"),
      ...when(this.#seat.detach, "q", "detach"),
    ];
  }

  notice(now: number): string | null {
    return now - this.#notice.at < NOTICE_MS ? this.#notice.text : null;
  }

  say(text: string): void {
    this.#notice = { text, at: Date.now() };
  }

  /** What cannot be done is said, and the text that was typed is kept. */
  take(input: Input): void {
    try {
      if (this.prompt) this.#type(this.prompt, input);
      else if ("key" in input && !input.key.ctrl && !input.key.meta) this.#press(input.key.name ?? "");
      else if ("key" in input && input.key.name === "escape") this.pager = null;
    } catch (error) {
      this.say(error instanceof UsageError ? error.message : `That did not work: ${(error as Error).message}`);
    }
  }

  get #isHeld(): boolean {
    return this.#scene.state.phase === "paused" || this.intent === "pausing";
  }

  #press(name: string): void {
    if (name === "p") this.#pauseOrResume();
    else if (name === "t") this.#open(tellPrompt);
    else if (name === "a") this.#open(this.needs[0] ? replyPrompt(this.needs[0]) : "Nothing waits for you.");
    else if (name === "c") this.#open(cancelPrompt(() => this.#send({ kind: "cancel" }, "stopping")));
    else if (name === "o") this.pager = this.pager ? null : new Pager(this.#scene.output);
    else if (name === "q") this.#seat.detach?.();
    else this.pager?.scroll(name);
  }

  #type({ editor, need, submit }: Prompt & { editor: Editor }, input: Input): void {
    const name = "key" in input ? input.key.name : null;
    const next = need && this.needs[1];
    if (name === "escape") this.#open("");
    else if (name === "tab" && next && editor.text === "") this.#open(replyPrompt(next));
    else if (name === "return" || name === "enter")
      this.#open(submit(editor.text, { folder: this.#seat.folder, state: this.#scene.state }));
    else editor.take(input);
  }

  #open(next: Prompt | string): void {
    this.prompt = typeof next === "string" ? null : { ...next, editor: new Editor() };
    this.say(typeof next === "string" ? next : "");
  }

  #pauseOrResume(): void {
    const resumes = this.#isHeld;
    if (resumes) this.#send({ kind: "resume", settings: this.#scene.state.settings }, null);
    else this.#send({ kind: "pause" }, "pausing");
    this.say(resumes ? "" : "It pauses once no iteration is under way.");
  }

  #send(message: Message, intent: Intent): void {
    const holder = runnerOf(this.#seat.project, this.#scene.state);
    const instead = `Use \`ralph ${message.kind}\`.`;
    if (!holder) throw new UsageError("The run is not live.", instead);
    // Between two hooks there is no runner to obey, and only a pause can wait for the next.
    if (holder.parked && message.kind !== "pause")
      throw new UsageError(`The run is in Claude Code. ${instead}`, instead);
    send(this.#seat.folder, holder, message);
    if (this.intent !== "stopping") this.intent = intent;
  }
}
