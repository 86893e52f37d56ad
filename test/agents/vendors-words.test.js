// How the last lines of a failed `--agent-cmd` are read. The named agents' faults go through the same patterns.
import { expect, test } from "vitest";
import { vendorsFailure } from "../../src/agents/failures.ts";
import { readRetryAfter } from "../../src/agents/reset-time.ts";

const NOW = Date.UTC(2026, 0, 1, 12);
const read = (text) => vendorsFailure(text.split("\n"), NOW);

test.for([
  ["You've hit your limit · resets 5pm (UTC)", 300],
  ["5-hour limit reached ∙ resets 1pm (UTC)", 60],
  [`Claude AI usage limit reached|${NOW / 1000 + 120}`, 2],
  ["ERROR: You’ve hit your usage limit.\nTry again in 2 hours 5 minutes.", 125],
  ["You have exhausted your capacity on this model. Your quota will reset after 1h30m.", 90],
  ["You're out of extra usage · resets 9pm (UTC)", 540],
  ["API Error: 429\nYou've hit your weekly limit", 15],
])("a usage limit: %s", ([text, minutes]) => {
  expect(read(text)).toMatchObject({ kind: "limit", resetsAt: NOW + minutes * 60_000 });
});

test.for([
  ["API Error: Repeated 529 Overloaded errors. The API is at capacity.", "service"],
  ["API Error: Request rejected (429) · This request would exceed your rate limit.", "service"],
  ["API Error: 500", "service"],
  ["exceeded retry limit, last status: 429 Too Many Requests", "service"],
  ["We’re currently experiencing high demand, which may cause temporary errors.", "service"],
  ["Selected model is at capacity. Please try a different model.", "service"],
  ["No capacity available for model gemini-2.5-pro on the server", "service"],
  ["API Error: Connection refused (ECONNREFUSED)", "network"],
  ["stream disconnected before completion: error sending request", "network"],
  ["[API Error: exception TypeError: fetch failed sending request]", "network"],
  ["Cannot connect to API: Unable to connect.", "network"],
  ["Error: Cannot reach Amp servers. Are you offline?", "network"],
  ["getaddrinfo EAI_AGAIN api.example.com", "network"],
])("an outage: %s", ([text, outage]) => {
  expect(read(text)).toEqual({ kind: "passing", message: text, outage });
});

test.for([
  ["Resource exhausted (check quota). Please retry in 45s.", 45],
  ["429 Too Many Requests\nRetry-After: 90", 90],
  ["Overloaded. Try again in 20 minutes.", 1200],
])("a stated wait is obeyed: %s", ([text, seconds]) => {
  expect(read(text)).toMatchObject({ outage: "service", retryAt: NOW + seconds * 1000 });
});

test.for(["Credit balance is too low", "Quota exceeded. Check your plan and billing details."])(
  "no credit: %s",
  (text) => {
    expect(read(text)).toMatchObject({ kind: "fatal", isOutOfCredit: true });
  },
);

test.for([
  "TypeError: x is not a function\n    at main (cli.js:429:503)",
  "Segmentation fault",
  "I added a usage limit, and a test of the rate limiter.",
  "Invalid API key",
  '{"type":"rate_limit_event","rate_limit_info":{"status":"allowed"}}',
])("none of those: %s", (text) => {
  expect(read(text)).toBeNull();
});

test.for([
  ["3", NOW + 3000],
  ["Thu, 01 Jan 2026 13:00:00 GMT", NOW + 3_600_000],
  ["", undefined],
])("retry-after: %s", ([header, time]) => {
  expect(readRetryAfter(header, NOW)).toBe(time);
});
