import { hideCodeAndQuotes } from "../../core/prose.ts";
import { readSignals } from "../../core/signals.ts";
import { clip } from "../../core/text.ts";

export const MAX_QUESTIONS = 5;
/** The planner gives this promise if the list needs no change. */
export const NO_CHANGE = "NO_CHANGE";
const MAX_QUESTION_LENGTH = 2000;

/** Each method asks the person at the terminal, and resolves to null if they stop the command instead. */
export interface Person {
  answer(question: string): Promise<string | null>;
  agrees(question: string): Promise<boolean | null>;
}

export interface Answered {
  question: string;
  /** The reply is empty when the user left the choice to the planner. */
  reply: string;
}

/** Reads the planner's final message. Unlike a working agent's, it may hold several questions. */
export function readReply(message: string): { questions: string[]; blocked: boolean; noChange: boolean } {
  const text = message.replace(/\r\n?/g, "\n");
  const { blocked, promise } = readSignals(text, { text: NO_CHANGE, bare: false, guessed: false });
  const tags = hideCodeAndQuotes(text).matchAll(/(?<=<question>)(?:(?!<\/?question>)[\s\S])*(?=<\/question>)/g);
  const questions = Array.from(tags, ({ 0: { length }, index }) => text.slice(index, index + length).trim());
  const distinct = [...new Set(questions.filter(Boolean))].slice(0, MAX_QUESTIONS);
  return { questions: distinct.map((question) => clip(question, MAX_QUESTION_LENGTH)), blocked, noChange: promise };
}
