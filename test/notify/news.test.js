import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { apply, fold } from "../../src/core/fold.ts";
import { parseTarget } from "../../src/core/notify-targets.ts";
import { notificationsOf } from "../../src/services/notify/notifications.ts";
import { desktopCommand, PAYLOADS } from "../../src/services/notify/payloads.ts";

const HOUR_MS = 3_600_000;
const START = { type: "run-started", at: 0, runId: "1", input: { root: "/shop" }, settings: defaultSettings("claude") };

function typesOf(state, events) {
  let before = state;
  return events.flatMap((fact) => {
    const event = { at: 0, ...fact };
    const after = apply(before, event);
    const types = notificationsOf(before, event, after).map(({ type }) => type);
    before = after;
    return types;
  });
}

test.for([
  ["usage-limit", HOUR_MS, ["long-wait"]],
  ["usage-limit", 60_000, []],
  ["back-off", HOUR_MS, ["long-wait"]],
  ["back-off", 16_000, []],
  ["tick", HOUR_MS, []],
  ["issues", HOUR_MS, []],
  ["delay", HOUR_MS, []],
])("a wait for %s of %i ms makes %j", ([cause, until, types]) => {
  expect(typesOf(fold([START]), [{ type: "wait-started", cause, until }])).toEqual(types);
});

test("lanes that meet one usage limit make one notification", () => {
  const state = { ...fold([START]), accepted: { files: {} } };
  const events = [1, 2, 3].flatMap((lane) => [
    { type: "lane-assigned", lane, task: `T${lane}` },
    { type: "wait-started", lane, cause: "usage-limit", until: HOUR_MS + lane },
  ]);
  expect(typesOf(state, events)).toEqual(["long-wait"]);
});

test("a flood of needs makes five notifications", () => {
  const before = fold([START]);
  const gate = (_, at) => ({ id: `T${at}`, title: "Ship", status: "open", dependsOn: [], humanGate: true });
  const news = notificationsOf(before, { type: "merge-ended" }, { ...before, tasks: Array.from({ length: 40 }, gate) });
  expect(news.map(({ type }) => type)).toEqual([...Array(4).fill("gate"), "more"]);
  expect(news[4].text).toBe("36 more tasks need you.");
});

test.for([
  ["https://hooks.slack.com/services/T/B/x", "slack"],
  ["https://discord.com/api/webhooks/1/x", "discord"],
  ["https://canary.discordapp.com/api/webhooks/1/x?thread_id=2", "discord"],
  ["https://discord.com/api/webhooks/1/x/slack", "slack"],
  ["https://ntfy.sh/topic", "ntfy"],
  ["https://hooks.slack.com.example.test/x", "json"],
  ["json:https://ntfy.sh/topic", "json"],
  ["discord:env:HOOK", "discord"],
  ["https://a.test/x,https://b.test/y", undefined],
  ["file:///etc/passwd", undefined],
  ["cmd:", undefined],
  ["slack", undefined],
])("%s is %s", ([text, kind]) => {
  expect(parseTarget(text)?.target.kind).toBe(kind);
});

test("any text fits each service's limits, and stays text", () => {
  const unit = fc.constantFrom("`", "```", "<!here>", "&", "\\", "\n", "漢", "😀", "://", "-", " ");
  const long = fc.tuple(fc.string({ unit }), fc.nat(400)).map(([text, times]) => text.repeat(times));
  const holds = (news) => {
    const { text } = JSON.parse(PAYLOADS.slack(news).body);
    const { content } = JSON.parse(PAYLOADS.discord(news).body);
    const { body } = PAYLOADS.ntfy(news);
    for (const message of [text, content]) {
      expect(message.length).toBeLessThanOrEqual(2000);
      expect(message.slice(3, -3)).not.toContain("``");
    }
    expect(Buffer.byteLength(body)).toBeLessThan(4096);
    expect(body.isWellFormed()).toBe(true);
    const notice = desktopCommand(news, "linux").at(-1).replaceAll("\\\\", "");
    expect(notice).not.toContain("\\");
    for (const message of [text, notice]) expect(message).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)|:\/\//);
  };
  fc.assert(fc.property(fc.record({ title: long, text: long, next: long }), holds), { seed: 7, numRuns: 200 });
});

test("osascript gets the text as arguments, and not in its script", () => {
  const text = '" & (do shell script "id") & "';
  const argv = desktopCommand({ title: "-e", text, next: "ralph resume" }, "darwin");
  expect(argv.slice(-3)).toEqual(["--", "-e", `${text}\nNext: ralph resume`]);
  expect(argv.slice(0, -3).join(" ")).not.toContain('"');
});
