// Tells the user which of a run's files stay on its Temporal workers, and how to read them there.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fold } from "../../core/fold.ts";
import { keepsWorkLocal } from "../../core/local-work.ts";
import type { State } from "../../core/state.ts";
import { oneLine, some } from "../../core/text.ts";
import { readJournal } from "../../store/read.ts";
import { type Line, styled } from "./terminal.ts";

export function readOnWorker({ runId, input }: State): string {
  return `In a clone on that machine, type \`ralph attach ${runId} --temporal ${input.temporal?.address}\` and then this command.`;
}

/** Names the workers that have the logs which this machine lacks, of one iteration or of all. */
export function whereLogsAre(folder: string, only: number | null): Line[] {
  const { events } = readJournal(folder, 0);
  const finished = new Set(events.flatMap((event) => (event.type === "agent-finished" ? event.iteration : [])));
  const workers = events.flatMap((event) => {
    if (event.type !== "iteration-started" || !event.worker || !finished.has(event.iteration)) return [];
    const isWanted = only === null || only === event.iteration;
    return isWanted && !existsSync(join(folder, event.folder, "prompt.md")) ? oneLine(event.worker, 60) : [];
  });
  const state = workers.length > 0 && fold(events);
  if (!state || !keepsWorkLocal(state)) return [];
  const where = `Prompts and logs stay on the worker that wrote them, under its $RALPH_HOME/workers: ${some([...new Set(workers)])}.`;
  return ["", styled("yellow", where), readOnWorker(state)];
}
