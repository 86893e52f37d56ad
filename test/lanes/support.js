import { expect } from "../support/test.js";

/** For an agent: waits until `count` calls have come this far, so that lanes overlap however slow the machine is. */
const MEET = `meet() { touch "$OUT/met-$1-$RALPH_LANE"; while [ $(ls "$OUT" | grep -c "^met-$1-") -lt $2 ]; do sleep 0.05; done; }
landed() { while ! git log --format=%s "ralph/run-$RALPH_RUN_ID" | grep -q "^$1 "; do sleep 0.05; done; }
N=$(( $(ls "$OUT" | grep -c "^prompt-$TASK-") + 1 )); cp "$PROMPT" "$OUT/prompt-$TASK-$N"
`;

/** `$N` counts a task's attempts, and each one's prompt is kept. */
export const laneAgent = (p, script, name) => p.agent(MEET + script, name);
export const promptOf = (p, task, attempt) => p.noted(`prompt-${task}-${attempt}`);
export const eventsOf = (p, type) => p.events().filter((event) => event.type === type);

export function expectTidy(p) {
  expect(p.git("worktree", "list", "--porcelain").match(/^worktree /gm)).toHaveLength(1);
  expect(p.git("branch", "--format=%(refname:short)")).toBe("main");
}
