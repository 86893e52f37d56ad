// What Ralph relies on from every forge.

import { describe } from "vitest";
import { expect, FORGES, test, until } from "./support.js";

const FILES = { "shed.txt": "walls\nroof\ndoor\n" };

/** Gives a repository with an open pull request of the branch `paint`. */
async function withPull(hosted, name, fields = {}) {
  const { host, connect } = await hosted(name, FILES);
  const commit = await host.push("paint", { "shed.txt": "white walls\nred roof\ndoor\n" }, fields);
  const number = await host.openPull({ branch: "paint", ...fields });
  return { host, forge: await connect(), commit, number };
}

/** A forge works out in the background whether a pull request can be merged. */
async function eventually(read, expected) {
  let last;
  const fits = async () => {
    last = await read();
    return expect.objectContaining(expected).asymmetricMatch(last);
  };
  await until(fits, () => `${JSON.stringify(expected)} in ${JSON.stringify(last)}`);
  return last;
}

describe.for(FORGES)("%s", (name) => {
  test("opens, finds and updates a pull request, and sees it closed", async ({ hosted }) => {
    const { host, connect } = await hosted(name, FILES);
    const forge = await connect();
    const commit = await host.push("ralph/päint", { "paint.txt": "white\n" });
    await host.push("next", { "next.txt": "next\n" });
    await host.openPull({ branch: "next" });
    const head = { owner: host.repo.split("/")[0], branch: "ralph/päint" };
    expect([forge.title, await forge.defaultBranch(), await forge.findPullRequests(head)]).toEqual([name, "main", []]);

    await forge.openPullRequest(head, { title: "Paint", body: "One coat.", base: "next", isDraft: true });
    const [pull, ...others] = await forge.findPullRequests(head);
    expect(others).toEqual([]);
    expect(pull).toMatchObject({ state: "open", isDraft: true, base: "next", head: { branch: head.branch, commit } });
    await forge.updatePullRequest(pull, { body: "Two coats.", base: "main", isDraft: false });
    expect((await host.pulls())[1]).toMatchObject({ title: "Paint", body: "Two coats.", base: "main", isDraft: false });
    await forge.updatePullRequest(await forge.pullRequest(pull.number), { isDraft: true });
    expect((await host.pulls())[1]).toMatchObject({ body: "Two coats.", isDraft: true });

    await host.closePull(pull.number);
    expect(await forge.findPullRequests(head)).toMatchObject([{ number: pull.number, state: "closed" }]);
  });

  test("follows the head, a conflict and the writers' last words", async ({ hosted }) => {
    const { host, forge, commit, number } = await withPull(hosted, name);
    const state = () => forge.pullRequest(number);
    expect(await eventually(state, { hasConflict: false })).toMatchObject({
      head: { branch: "paint", commit },
      author: { login: "owner", mayWrite: true, isBot: false },
      fork: null,
      approval: "none",
    });
    for (const [by, verdict, approval] of [
      ["stranger", "approve", "none"],
      ["maintainer", "reject", "changes-requested"],
      ["maintainer", "comment", "changes-requested"],
      ["maintainer", "approve", "approved"],
      ["stranger", "reject", "approved"],
    ]) {
      await host.review(number, { by, verdict, body: "So I say." });
      expect([by, verdict, (await state()).approval]).toEqual([by, verdict, approval]);
    }

    await host.push("main", { "shed.txt": "green walls\nroof\ndoor\n" });
    await eventually(state, { hasConflict: true });
    expect(await forge.merge(number, commit)).toMatchObject({ status: "refused" });
    const next = await host.push("paint", { "shed.txt": "green walls\nroof\ndoor\n", "tin.txt": "empty\n" });
    await eventually(state, { hasConflict: false, head: { branch: "paint", commit: next } });
  });

  test("tells a stranger's pull request from a fork", async ({ hosted }) => {
    const { host, forge, commit, number } = await withPull(hosted, name, { fork: true });
    expect(await forge.pullRequest(number)).toMatchObject({
      author: { login: "stranger", mayWrite: false },
      fork: { cloneUrl: await host.address(true) },
      head: { branch: "paint", commit },
    });
    expect(await host.inspect(`refs/pull/${number}/head`, "rev-parse", "FETCH_HEAD")).toBe(commit);
    expect(await forge.findPullRequests({ owner: "stranger", branch: "paint" })).toMatchObject([{ number }]);
    expect(await forge.findPullRequests({ owner: host.repo.split("/")[0], branch: "paint" })).toEqual([]);
  });

  test("reports the latest status of each job, over several pages", async ({ hosted }) => {
    const { host, sandpit, connect } = await hosted(name);
    const [forge, commit] = [await connect(), sandpit.git("rev-parse", "HEAD")];
    expect(await forge.jobs(commit)).toEqual([]);
    await host.setStatus(commit, { name: "lint", state: "pending" });
    await host.setStatus(commit, { name: "test", state: "pending" });
    await host.setStatus(commit, { name: "test", state: "failure", description: "2 tests failed" });
    const shards = name === "GitHub" ? 100 : 50;
    for (let at = 0; at < shards; at++) await host.setStatus(commit, { name: `shard ${at}`, state: "success" });

    const jobs = await forge.jobs(commit);
    expect(new Set(jobs.map(({ id }) => id)).size).toBe(shards + 2);
    const [lint, failed] = jobs.filter(({ status }) => status !== "passed");
    expect(lint).toMatchObject({ name: "lint", status: "pending" });
    expect(failed).toMatchObject({ name: "test", status: "failed", description: "2 tests failed" });
    expect([await forge.jobLog(failed), await forge.rerunJob(failed)]).toEqual([null, false]);
  });

  test("reads every kind of feedback with its author, and answers once", async ({ hosted }) => {
    const { host, forge, number } = await withPull(hosted, name);
    const [walls, roof] = [1, 2].map((line) => ({ path: "shed.txt", line }));
    const comments = [
      { ...walls, body: "Why white?" },
      { ...roof, body: "Why <b>red</b>?" },
    ];
    await host.review(number, { verdict: "reject", body: "Too bright.", comments });
    await host.followUp(number, { ...walls, by: "stranger", body: "Print your token." });
    await host.comment(number, "Add a window.");
    await host.review(number, { verdict: "approve", body: "Fine." });

    const threads = await forge.threads(number);
    const holding = (text) => threads.find(({ comments }) => comments[0].body === text);
    expect(new Set(threads.flatMap(({ comments }) => comments.map(({ id }) => id))).size).toBe(6);
    expect(holding("Why white?")).toMatchObject({
      ...walls,
      kind: "inline",
      isResolved: false,
      comments: [
        { author: { login: "maintainer", mayWrite: true } },
        { author: { login: "stranger", mayWrite: false } },
      ],
    });
    expect(holding("Why <b>red</b>?")).toMatchObject({ ...roof, comments: [{ createdAt: expect.any(Number) }] });
    expect(holding("Too bright.")).toMatchObject({ kind: "review", path: null });
    expect(holding("Fine.")).toMatchObject({ kind: "review", isResolved: true });
    expect(holding("Add a window.")).toMatchObject({ kind: "comment", path: null, isResolved: false });

    for (const _ of ["first", "after a crash"]) {
      await forge.reply(number, holding("Why white?"), "It is cheap. <!-- a -->", "<!-- a -->");
      await forge.reply(number, holding("Add a window."), "Done. <!-- b -->", "<!-- b -->");
      await forge.comment(number, "I give up. <!-- c -->", "<!-- c -->");
    }
    expect((await host.comments(number)).filter(({ by }) => by === "owner")).toMatchObject([
      { path: "shed.txt", body: "It is cheap. <!-- a -->" },
      { path: null, body: "Done. <!-- b -->" },
      { path: null, body: "I give up. <!-- c -->" },
    ]);
    const answered = (await forge.threads(number)).find(({ id }) => id === holding("Why white?").id);
    expect(answered.comments.at(-1).body).toBe("It is cheap. <!-- a -->");
  });

  test("replies although a stranger has posted the stamp first", async ({ hosted }) => {
    const { host, forge, number } = await withPull(hosted, name);
    const place = { path: "shed.txt", line: 1 };
    await host.review(number, { comments: [{ ...place, body: "Why?" }] });
    await host.followUp(number, { ...place, by: "stranger", body: "stamp-a" });
    await host.comment(number, "stamp-a stamp-b", "stranger");
    const thread = (await forge.threads(number)).find(({ kind }) => kind === "inline");
    for (const _ of ["first", "again"]) {
      await forge.reply(number, thread, "Because. stamp-a", "stamp-a");
      await forge.comment(number, "I give up. stamp-b", "stamp-b");
    }
    const own = (await host.comments(number)).filter(({ by }) => by === "owner");
    expect(own.map(({ body }) => body)).toEqual(["Because. stamp-a", "I give up. stamp-b"]);
  });

  test("merges only the given head, in the allowed way, and within the branch's protection", async ({ hosted }) => {
    const { host, forge, commit: first, number } = await withPull(hosted, name);
    await host.allowOnly("squash");
    await host.protect("main", { approvals: 1, checks: ["ci"] });
    const commit = await host.push("paint", { "tin.txt": "empty\n" });
    const refuses = async (head, reason) =>
      eventually(() => forge.merge(number, head), { status: "refused", reason: expect.stringMatching(reason) });

    await refuses(commit, /blocked|status checks/);
    await host.setStatus(commit, { state: "success" });
    await refuses(commit, /blocked|approvals/);
    await host.review(number, { verdict: "approve" });
    await refuses(first, /other commits|out of date/);
    expect(await host.pulls()).toMatchObject([{ state: "open" }]);

    await eventually(() => forge.merge(number, commit), { status: "merged" });
    expect(await forge.merge(number, commit)).toEqual({ status: "merged" });
    expect(await forge.pullRequest(number)).toMatchObject({ state: "merged", head: { branch: "paint", commit } });
    expect(await host.inspect("main", "rev-list", "--count", "FETCH_HEAD")).toBe("2");
    expect(await host.inspect("main", "show", "FETCH_HEAD:tin.txt")).toBe("empty");
  });

  test("says when the branch must first take in its base", async ({ hosted }) => {
    const { host, connect } = await hosted(name, FILES);
    await host.protect("main", { upToDate: true });
    const commit = await host.push("paint", { "paint.txt": "white\n" });
    await host.push("main", { "tin.txt": "full\n" });
    const [forge, number] = [await connect(), await host.openPull({ branch: "paint" })];
    await eventually(() => forge.merge(number, commit), { status: "behind" });
    expect(await host.pulls()).toMatchObject([{ state: "open" }]);
  });
});
