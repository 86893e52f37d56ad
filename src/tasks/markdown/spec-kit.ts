import { groupBy } from "../../core/lists.ts";
import type { Task } from "../../core/tasks.ts";
import { type Block, type Heading, headingsOver } from "./outline.ts";

const PHASE = /^[^\p{L}]*Phase (\d+)\b/iu;
const FOUNDATIONAL = /^[^\p{L}]*Phase \d+[^\p{L}]+Foundational\b/iu;

/**
 * Returns three stages: the phases before the Foundational one, that phase, and the rest. Without it there are none.
 */
export function foundationStages<T extends { block: Block }>(tasks: T[]): T[][] {
  const sections = [...new Set(tasks.map(({ block }) => block.section))];
  if (!sections.some((section) => FOUNDATIONAL.test(phaseOf({ section })?.text ?? ""))) return [];
  const phases = [...groupBy(tasks, ({ block }) => phaseOf(block))];
  const at = phases.findIndex(([heading]) => FOUNDATIONAL.test(heading.text));
  const stages = at < 0 ? [] : [phases.slice(0, at), phases.slice(at, at + 1), phases.slice(at + 1)];
  return stages.map((stage) => stage.flatMap(([, members]) => members));
}

/** Returns a task's place in the plan's order, by which lanes are scheduled. */
export function placeOf(block: Block): Pick<Task, "phase" | "inStory" | "parallel"> {
  const phase = phaseOf(block);
  return {
    ...(phase && { phase: Number(PHASE.exec(phase.text)?.[1]) }),
    ...(phase && /\bUser Story\b/i.test(phase.text) && { inStory: true }),
    ...(/(?:^|[\s\]*])\[P\](?![(:])/.test(block.text.slice(0, 40)) && { parallel: true }),
  };
}

/** spec-kit ticks with `[X]`, but a list of its own that has only been ticked with `[x]` keeps that style. */
export function doneMark(tasks: { id: string; block: Block }[], lines: string[]): string {
  const isSpecKit = tasks.some(({ id, block }) => /^T\d{3}$/.test(id) && phaseOf(block));
  if (!isSpecKit) return "x";
  const marks = new Set(tasks.map(({ block: { box } }) => box && lines[box.line]?.slice(box.start, box.end)));
  return marks.has("X") || !marks.has("x") ? "X" : "x";
}

function phaseOf(block: Pick<Block, "section">): Heading | null {
  return headingsOver(block).findLast(({ text }) => PHASE.test(text)) ?? null;
}
