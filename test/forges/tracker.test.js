// Issues as tasks, through the command, and the pull request that closes them.

import { describe } from "vitest";
import { expect, FORGES, test, until } from "./support.js";

describe.for(FORGES)("%s", (name) => {
  test("issues become a pull request whose merge closes them, and no program sees the token", async ({ hosted }) => {
    const { host, sandpit, connect } = await hosted(name);
    const sand = await host.openIssue({ title: "Sand", labels: ["ralph"] });
    const paint = await host.openIssue({ title: "Paint", labels: ["ralph", "urgent"], after: [sand] });
    const other = await host.openIssue({ title: "Mow" });
    sandpit.agent('env > "$OUT/agent"; echo "$TASK" >> "$OUT/tasks"; work; claim');
    const result = await sandpit.run(...host.source, "--label", "ralph", "--pr", "--check", 'env > "$OUT/check"');
    expect(result).toExit(0);
    expect(sandpit.noted("tasks")).toBe(`#${sand}\n#${paint}`);
    const token = host.env.GITEA_TOKEN ?? host.env.GITHUB_TOKEN;
    for (const text of [sandpit.noted("agent"), sandpit.noted("check"), result.stdout])
      expect(text).not.toContain(token);

    const [pull] = await host.pulls();
    expect(pull).toMatchObject({ state: "open", isDraft: false, base: "main", title: "Paint, and 1 more task" });
    expect(await host.issue(sand)).toMatchObject({ state: "open", labels: ["ralph", "ralph:in-review"] });
    const [forge, commit] = [await connect(), await host.tip(pull.branch)];
    await until(async () => (await forge.merge(pull.number, commit)).status === "merged", "the merge");
    for (const number of [sand, paint]) expect(await host.issue(number)).toMatchObject({ state: "closed" });
    expect(await host.issue(other)).toEqual({ state: "open", labels: [], comments: [] });
  });
});
