import { expect, test } from "vitest";
import { readResetTime, readWait } from "../../src/agents/reset-time.ts";

test.for([
  ["usage limit reached|1753077600", "2025-07-21T01:00Z", "2025-07-21T06:00Z"],
  ["resets 1:21pm (UTC)", "2026-06-01T10:00Z", "2026-06-01T13:21Z"],
  ["resets 12am (UTC)", "2026-06-01T10:00Z", "2026-06-02T00:00Z"],
  ["resets 12pm (UTC)", "2026-06-01T10:00Z", "2026-06-01T12:00Z"],
  ["resets 5pm (Europe/Vilnius)", "2026-06-01T10:00Z", "2026-06-01T14:00Z"],
  ["resets 5pm (Europe/Vilnius)", "2026-06-01T15:00Z", "2026-06-02T14:00Z"],
  ["resets 2am (Asia/Kolkata)", "2026-06-01T19:00Z", "2026-06-01T20:30Z"],
  ["resets 11pm (America/Los_Angeles)", "2026-06-02T03:00Z", "2026-06-02T06:00Z"],
  ["resets Sep 14 at 8pm (America/Chicago)", "2026-09-10T00:00Z", "2026-09-15T01:00Z"],
  ["resets Jan 2 at 8am (UTC)", "2026-12-30T00:00Z", "2027-01-02T08:00Z"],
  // Only just gone by, also across midnight.
  ["resets 5pm (UTC)", "2026-06-01T17:02Z", "2026-06-01T17:00Z"],
  ["resets 11:59pm (UTC)", "2026-06-02T00:01Z", "2026-06-01T23:59Z"],
  ["resets Dec 31 at 11:59pm (UTC)", "2027-01-01T00:01Z", "2026-12-31T23:59Z"],
  // The clocks go forward, and back, in the night.
  ["resets 4am (America/New_York)", "2026-03-08T04:00Z", "2026-03-08T08:00Z"],
  ["resets 4am (America/New_York)", "2026-11-01T03:00Z", "2026-11-01T09:00Z"],
  ["resets 5am (Europe/Vilnius)", "2026-03-28T22:00Z", "2026-03-29T02:00Z"],
])("%s, read at %s", ([message, now, reset]) => {
  expect(new Date(readResetTime(message, Date.parse(now)))).toEqual(new Date(reset));
});

test("with no zone, the time is the machine's own", () => {
  const now = new Date(2026, 5, 1, 22).getTime();
  expect(readResetTime("5-hour limit reached ∙ resets 2am", now)).toBe(new Date(2026, 5, 2, 2).getTime());
});

test.for(["You've hit your monthly spend limit", "resets 5pm (Nowhere/Land)", "resets Foo 3 at 5pm", "resets soon"])(
  "no time in: %s",
  (message) => {
    expect(readResetTime(message, Date.parse("2026-06-01T10:00Z"))).toBeNull();
  },
);

test("Codex gives a day with its year", () => {
  const now = new Date(2026, 11, 25).getTime();
  expect(readResetTime("try again at Jan 2nd, 2027 1:22 PM.", now)).toBe(new Date(2027, 0, 2, 13, 22).getTime());
});

test.for([
  ["try again in 2 days 17 hours 14 minutes.", 234_840],
  ["Your quota will reset after 8h44m7s.", 31_447],
  ["Please retry in 3.5s. You have 2 days left.", 3.5],
  ["Please try again in 20ms.", 0.02],
  ["It will reset in 1 hour and 5 minutes", 3900],
  ["try again in a while", null],
])("the wait in: %s", ([message, seconds]) => {
  expect(readWait(message)).toBe(seconds && seconds * 1000);
});
