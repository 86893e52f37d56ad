// The state forgets a note once the agent has acted on it, so the history is collected while the journal is replayed.
import type { State } from "../../core/state.ts";
import type { Note } from "../../core/steering.ts";
import type { Message } from "./model.ts";

/** Keeps what people have said to a run, and the attempts whose prompts had it. */
export class MessageLog {
  readonly #messages = new Map<string, Message>();

  get all(): Message[] {
    return [...this.#messages.values()];
  }

  /** A rejection becomes a note only once its work is undone, and is listed from when it was given. */
  collect({ notes, held }: State, at: number | null): void {
    for (const note of notes) this.#add(note, "question" in note ? note.question : null, at);
    if (held?.rejection) this.#add({ ...held.rejection, kind: "rejection", task: held.task }, null, at);
  }

  give(ids: string[], attempt: number): void {
    for (const id of ids) this.#messages.get(id)?.heardBy.push(attempt);
  }

  #add(
    { id, kind, text, task }: Pick<Note, "id" | "kind" | "text" | "task">,
    question: string | null,
    at: number | null,
  ): void {
    if (!this.#messages.has(id)) this.#messages.set(id, { id, kind, text, task, question, at, heardBy: [] });
  }
}
