import { expect, test } from "vitest";
import { SETTINGS } from "../../../src/core/setting-table.ts";
import { ownTokens } from "../../../src/services/tokens.ts";
import { describeTracker, TRACKER_NAMES, TRACKERS, trackerChoice } from "../../../src/services/trackers.ts";
import { redactor } from "../../../src/system/process/redact.ts";

test.for(TRACKER_NAMES)("%s redefines no flag of Ralph's or of another tracker", (name) => {
  for (const [flag, row] of Object.entries(TRACKERS.get(name).options)) {
    expect(SETTINGS).not.toHaveProperty([flag]);
    for (const { options } of TRACKERS.values()) expect(options[flag] ?? row).toBe(row);
  }
});

const SERVERS = { GITEA_SERVER_URL: "https://git.example.com" };

test("a pull request on GitHub leaves the project its own GITEA_TOKEN", () => {
  const env = { GITEA_TOKEN: "a-dummy-of-some-length" };
  const withheld = (more) => ownTokens({}, { pullRequest: true, passEnv: [] }, { ...env, ...more });
  expect([withheld({}), withheld(SERVERS)]).toEqual([[], ["GITEA_TOKEN"]]);
});

test.for(TRACKER_NAMES)("each token of %s is redacted, and withheld together with its copies", (name) => {
  const token = "a-dummy-of-some-length";
  for (const variable of TRACKERS.get(name).tokenVariables(SERVERS).flat()) {
    const env = { ...SERVERS, [variable]: token, COPY: token, OTHER: "other" };
    expect(ownTokens({ tracker: trackerChoice(name, {}) }, { passEnv: [] }, env)).toEqual([variable, "COPY"]);
    expect(redactor(env)(token)).toBe(`[${variable}]`);
  }
});

const UNSET = { labels: [], repo: null, milestone: null, assignee: null, team: null, project: null, fromAnyone: false };

test.for([
  [
    "github",
    { repo: "acme/shed", label: ["bug", "ui"], "from-anyone": true },
    { repo: "acme/shed", labels: ["bug", "ui"], fromAnyone: true },
    "GitHub, repo acme/shed, label bug, label ui, written by anyone",
  ],
  ["linear", { team: "ENG" }, { team: "ENG" }, "Linear, team ENG"],
  ["custom", { project: "board" }, { project: "board" }, "TaskSource, project board"],
])("a choice of %s has the fields that journals store", ([name, flags, fields, description]) => {
  const stored = { name, ...UNSET, ...fields };
  expect(trackerChoice(name, flags)).toMatchObject(stored);
  expect(describeTracker(stored)).toBe(description);
});
