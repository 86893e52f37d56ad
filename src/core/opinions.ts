import { oneLine } from "./text.ts";

/** A second agent, which may read and not write: the reviewer of a change, or the judge of the goal. */
export type Role = "review" | "judge";

export interface Opinion {
  answer: "yes" | "no" | "impossible";
  /** Empty for a yes. */
  reason: string;
}

const REASON_LENGTH = 1500;
const WORDS: Record<Role, { yes: string; no: string; impossible?: string }> = {
  review: { yes: "APPROVE", no: "REJECT" },
  judge: { yes: "MET", no: "NOT MET", impossible: "IMPOSSIBLE" },
};
/** The word may be bold. A yes stands alone, since whatever follows it may take it back. */
const LAST_LINE = /^ {0,3}(?:\*\*)?(?<word>[A-Z]+(?: [A-Z]+)?)(?:\*\*)?(?:\.?(?:\*\*)?|[:：](?:\*\*)?(?<reason>.*))$/;

/** Reads the last line of a final message. Null when that is no answer. */
export function readOpinion(role: Role, message: string): Opinion | null {
  const text = message.trimEnd();
  const { word, reason } = LAST_LINE.exec(text.slice(text.lastIndexOf("\n") + 1))?.groups ?? {};
  const { yes, no, impossible } = WORDS[role];
  if (word === yes) return reason === undefined ? { answer: "yes", reason: "" } : null;
  if (word === undefined || (word !== no && word !== impossible)) return null;
  const given = oneLine((reason ?? "").replace(/\*\*$/, ""), REASON_LENGTH);
  return { answer: word === no ? "no" : "impossible", reason: given || "no reason was given" };
}

/** What a second unreadable answer counts as. */
export function unreadableOpinion(message: string): Opinion {
  const said = oneLine(message.slice(-300), 300);
  return { answer: "no", reason: `its answer could not be read, twice${said && `. It said: "${said}"`}` };
}
