import { paragraphs, quoted } from "../../core/markdown.ts";
import type { Brief } from "./section.ts";

/**
 * Quotes the plan's preamble and the text of the task's section. Each keeps its beginning, and has half of the room or
 * whatever the other leaves.
 */
export function planSection({ task, guide, state }: Brief, bytes: number): string {
  const { preamble = "", section = "" } = (task && guide?.around(task.id)) || {};
  if (preamble === "" && section === "") return "";
  const lead = "## What the plan says around your task";
  const more = `\n> … (the rest is in ${state.input.tasksFile})`;
  const [first = Buffer.of(), second = Buffer.of()] = [preamble, section].map((text) =>
    Buffer.from(text && quoted(text)),
  );
  const room = bytes - Buffer.byteLength(paragraphs(lead, " ", " "));
  const fit = (own: Buffer, other: Buffer): string => {
    const share = Math.floor(Math.max(room / 2, room - other.length));
    if (own.length <= share) return own.toString();
    return own.toString("utf8", 0, Math.max(0, share - Buffer.byteLength(more))).replace(/\ufffd+$/, "") + more;
  };
  return paragraphs(lead, fit(first, second), fit(second, first));
}
