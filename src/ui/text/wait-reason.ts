import type { Wait } from "../../core/events.ts";
import { duration, oneLine, sentence } from "../../core/text.ts";

/** Says why no agent can be called, and how long an outage has lasted. Any other wait has no reason to give. */
export function waitReason({ reason, outageSince }: Wait, now: number): string | null {
  if (!reason) return null;
  const lead =
    outageSince === undefined ? "" : `An outage, for ${duration(Math.max(1000, now - outageSince))} so far: `;
  return lead + sentence(oneLine(reason, 200));
}
