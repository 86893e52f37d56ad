// The reply of an `--agent-cmd` is all that it printed. Only its start and end go into the history, and the log has the rest.
import type { Fact, Reply } from "../../../core/events.ts";
import { type PromiseRule, readSignals } from "../../../core/signals.ts";
import { clip } from "../../../core/text.ts";

const KEPT = { start: 1000, end: 3000 };
const CUT = "\n[ralph: reply cut here; `ralph logs` shows more]\n";

export function abridged(fact: Fact, rule: PromiseRule): Fact {
  return "reply" in fact ? { ...fact, reply: abridgedReply(fact.reply, rule) } : fact;
}

/** Signals are read first, because a cut could drop one, or drop the code fence that makes it only a quotation. */
function abridgedReply(reply: Reply, rule: PromiseRule): Reply {
  const { message } = reply;
  if (message.length <= KEPT.start + CUT.length + KEPT.end) return reply;
  const end = message.slice(-KEPT.end).replace(/^[\udc00-\udfff]/, "");
  return { ...reply, message: clip(message, KEPT.start) + CUT + end, signals: readSignals(message, rule) };
}
