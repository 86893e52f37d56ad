// When a task takes several iterations, other tasks may land between them, and their tests then seem to be its own.
import type { Claim } from "../../core/closings.ts";
import { acceptedOf } from "../../core/state.ts";
import type { GateContext } from "../gate.ts";
import type { Test } from "../guard/tests/model.ts";
import { testsNamed } from "./source/tests.ts";
import type { TaskWork } from "./work.ts";

/** Takes the tests that have proven other tasks out of the work, with their files unless this iteration changed those. */
export async function withoutOtherTasks(context: GateContext, { task }: Claim, work: TaskWork): Promise<TaskWork> {
  const { state, snapshots } = context;
  const accepted = acceptedOf(state).files.tree;
  if (task === null || work.from === accepted) return work;
  const taken = state.tasks
    .flatMap(({ closed }) => closed?.findings ?? [])
    .flatMap(({ result, tests = [] }) => (result === "proves" ? tests : []))
    .filter((name) => testsNamed(work.edited, name).length === 0);
  const theirs = taken.flatMap((name) => testsNamed(work.written, name));
  const touched = await snapshots.git.changedPaths(accepted, work.to);
  const isTheirFile = (path: string): boolean => theirs.some((test) => test.path === path) && !touched.includes(path);
  const isTheirs = (test: Test): boolean => theirs.includes(test) || isTheirFile(test.path);
  return {
    ...work,
    taken,
    testSide: work.testSide.filter((path) => !isTheirFile(path)),
    written: work.written.filter((test) => !isTheirs(test)),
    kept: [...work.kept, ...work.written.filter(isTheirs)],
  };
}
