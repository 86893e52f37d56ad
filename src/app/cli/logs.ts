import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../core/errors.ts";
import { readJournal } from "../../store/read.ts";
import { isLive, type StoredRun } from "../../store/runs.ts";
import { print, styled } from "../../ui/text/terminal.ts";
import { Transcript } from "../../ui/text/transcript.ts";
import { whereLogsAre } from "../../ui/text/worker-logs.ts";
import type { Invocation } from "./program.ts";
import { runAndIteration, whileRefreshing } from "./project.ts";

const POLL_MS = 150;

export default async function logs({ args, flags }: Invocation): Promise<void> {
  const { run, iteration } = await runAndIteration(args);
  const latest = run.state.numbers.highest;
  if (iteration !== null && iteration > latest && !(flags.follow && run.holder)) {
    throw new UsageError(`This run has no iteration ${iteration}.`, `Give a number from 0, the start, to ${latest}.`);
  }
  await (flags.follow ? whileRefreshing(run, () => show(run, iteration, true)) : show(run, iteration, false));
  print(whereLogsAre(run.folder, iteration));
}

async function show(run: StoredRun, iteration: number | null, follows: boolean): Promise<void> {
  const { folder } = run;
  const transcript = new Transcript(folder, iteration);
  let offset = 0;
  for (;;) {
    // Liveness is checked before the read, so that no event is missed between the last read and the run's end.
    const live = isLive(run);
    const { events, end } = readJournal(folder, offset);
    offset = end;
    for (const event of events) print(transcript.add(event));
    print(transcript.newActivity());
    if (!live && iteration === null && !transcript.hasEnded) {
      print(["", styled("yellow", "The runner died here. To go on: ralph resume")]);
    }
    if (!live || !follows || !process.stdout.writable) return;
    await sleep(POLL_MS);
  }
}
