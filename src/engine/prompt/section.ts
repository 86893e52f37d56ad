import type { Job } from "../../core/events.ts";
import type { Lesson } from "../../core/lessons.ts";
import type { State } from "../../core/state.ts";
import type { Note } from "../../core/steering.ts";
import type { Guide, ListedTask } from "../../tasks/source.ts";
import type { Feedback } from "./feedback.ts";
import type { RecoveryNotes } from "./recovery.ts";

/** A brief has everything that an iteration's prompt is made from. */
export interface Brief {
  state: State;
  now: number;
  iteration: number;
  job: Job;
  /** The prompt, the process file and the signs are as the user wrote them. */
  texts: { prompt: string | null; process: string | null; signs: string | null };
  notes: Note[];
  task: ListedTask | null;
  guide: Guide | undefined;
  /** This agent does not load these rules files by itself. */
  rules: string[];
  checks: string[];
  /** These paths hold the user's own uncommitted work. */
  usersPaths: string[];
  feedback: Feedback;
  recovery?: RecoveryNotes | undefined;
  /** The newest lesson comes first. */
  lessons: Lesson[];
}

export interface PromptSection {
  id: string;
  /** The limit is `USERS_WORDS` for a person's text, which is never cut and does not count as Ralph's. */
  maxBytes: number;
  /** A section that is not fixed gets less than `maxBytes` when the prompt as a whole would be too long. */
  isFixed?: true;
  /** Returns the section with its heading, or nothing. A text that is longer than `bytes` loses its middle. */
  render(brief: Brief, bytes: number): string | false | null | undefined;
}

export const USERS_WORDS = Number.POSITIVE_INFINITY;
