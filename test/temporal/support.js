import { brotliDecompressSync } from "node:zlib";
import { inject } from "vitest";
import { test as base, expect } from "../support/test.js";
import { DevServer, Team } from "./cluster.js";

export { taskList, until } from "../support/test.js";
export { expect };

/** Short enough to wait for, and long enough for a busy machine. */
export const HEARTBEAT = ["--heartbeat", "8s"];

/** For an agent: counts a task's attempts in `$N`, keeps each one's prompt, and notes who made it. */
const ATTEMPTS = `N=$(( $(ls "$OUT" | grep -c "^prompt-$TASK-") + 1 )); cp "$PROMPT" "$OUT/prompt-$TASK-$N"
echo "$WORKER" > "$OUT/worker-$TASK-$N"
meet() { touch "$OUT/met-$1-$TASK"; while [ $(ls "$OUT" | grep -c "^met-$1-") -lt $2 ]; do sleep 0.05; done; }
`;

/** Gives a test `team(files, script, { server })`, and `ownServer()` for one that it may kill. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  team: async ({}, use) => {
    const made = [];
    await use((files, script, { server, name } = {}) => {
      const cluster = { ...inject("cluster"), ...(server && { address: server.address }) };
      made.push(new Team(inject("scratch"), files, cluster).agent(ATTEMPTS + script, name));
      return made.at(-1);
    });
    for (const team of made) team.close();
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above
  ownServer: async ({}, use) => {
    const server = await DevServer.start(inject("scratch"));
    await use(server);
    await server.kill();
  },
});

/** Each task has one commit on the run's branch, its file, and its tick. */
export function expectLandedOnce(team, count, branch = team.branch()) {
  const ids = Array.from({ length: count }, (_, at) => `T${at + 1}`);
  const commits = team.landed(branch).flatMap((subject) => /^T\d+/.exec(subject) ?? []);
  expect(commits.toSorted()).toEqual(ids.toSorted());
  const files = team.onRemote("ls-tree", "--name-only", branch).split("\n");
  expect(files).toEqual(expect.arrayContaining(ids.map((id) => `${id}.txt`)));
  expect(team.onRemote("show", `${branch}:TASKS.md`).match(/\[.\]/g)).toEqual(ids.map(() => "[x]"));
}

/** The text of every payload in the run's histories. Large ones are stored compressed. */
export function payloadsOf(team) {
  const texts = [];
  JSON.stringify(team.histories(), (_, value) => {
    if (typeof value?.data !== "string") return value;
    const [encoding, data] = [value.metadata.encoding, value.data].map((text) => Buffer.from(text, "base64"));
    texts.push(String(String(encoding) === "json/brotli" ? brotliDecompressSync(data) : data));
    return value;
  });
  return texts.join("\n");
}
