import { ignoringErrors } from "../system/ignore-errors.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const CLOCK_TIME =
  /(?:resets?|try again) (?:at |on )?(?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (?:\d{4} |at )?)?(\d{1,2})(?::(\d\d))? ?([ap])m(?: \(([\w/+-]+)\))?/i;
const WAIT = /(?:(?:resets?|try again|retry) (?:in|after)|retry-after:) (\d.*)/i;
const WAIT_PARTS = /([\d.]+) ?(ms|[dhms])[a-z]*,? ?(?:and )?/gy;
const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const DAY_MS = 86_400_000;
/** A time of day that has only just gone by means now, not tomorrow. */
const JUST_PAST_MS = 600_000;

/** Reads the milliseconds from words such as "retry-after: 30", "try again in 2 days 17 hours" or "will reset after 8h44m7s". */
export function readWait(message: string): number | null {
  const seconds = /retry.after"?:? ?"?(\d+)(?!\.?\d| ?[a-z])/i.exec(message)?.[1];
  if (seconds) return Number(seconds) * 1000 || null;
  const parts = [...(WAIT.exec(message)?.[1] ?? "").matchAll(WAIT_PARTS)];
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0) || null;
}

/** Reads the header `retry-after`, which has seconds or a date. */
export function readRetryAfter(header: string, now: number): number | undefined {
  return (/^\d+(?:\.\d+)?$/.test(header) ? now + Number(header) * 1000 : Date.parse(header)) || undefined;
}

/** Reads the time from "resets 5pm (Europe/Vilnius)", "resets Sep 14 at 8pm" or "limit reached|1753077600". */
export function readResetTime(message: string, now: number): number | null {
  const epoch = /\|(\d{10})\b/.exec(message)?.[1];
  if (epoch) return Number(epoch) * 1000;
  const [, month, day, hour, minute = "0", half, timeZone] = CLOCK_TIME.exec(message) ?? [];
  if (hour === undefined) return null;
  // The constructor throws for an unknown zone.
  const zone = ignoringErrors(
    () => new Intl.DateTimeFormat("sv-SE", { dateStyle: "short", timeStyle: "medium", timeZone }),
  );
  if (!zone || (month && !MONTHS.includes(month.toLowerCase()))) return null;

  // The zone's wall-clock time is reckoned as if it were UTC.
  const wallClock = (time: number): number => Date.parse(`${zone.format(time).replace(" ", "T")}Z`);
  const today = new Date(wallClock(now));
  const year = today.getUTCFullYear();
  const days = month
    ? [year - 1, year, year + 1].map((each) => Date.UTC(each, MONTHS.indexOf(month.toLowerCase()), Number(day)))
    : [-1, 0, 1].map((ahead) => Date.UTC(year, today.getUTCMonth(), today.getUTCDate()) + ahead * DAY_MS);
  const minutes = ((Number(hour) % 12) + (half?.toLowerCase() === "p" ? 12 : 0)) * 60 + Number(minute);
  const times = days.map((midnight) => {
    const wall = midnight + minutes * 60_000;
    // The offset is applied twice, because the first guess may lie on the other side of a clock change.
    const guess = 2 * wall - wallClock(wall);
    return guess + wall - wallClock(guess);
  });
  return times.find((time) => time > now - (month ? DAY_MS : JUST_PAST_MS)) ?? null;
}
