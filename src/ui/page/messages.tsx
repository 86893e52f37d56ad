import type { VNode } from "preact";
import { some } from "../../core/text.ts";
import type { Message, Report } from "../report/model.ts";
import { MESSAGES } from "../report/words.ts";
import { dateTime } from "./format.ts";

/** Lists what people have said to the run, whole and with the newest first. */
export function Messages({ report }: { report: Report }): VNode {
  return (
    <ul class="card list">
      {report.messages.toReversed().map((message) => {
        const { id, kind, task, text, question, at } = message;
        return (
          <li class="entry" key={id}>
            <h3>
              {MESSAGES[kind]}{" "}
              <span class="soft">{[task, at !== null && dateTime(at)].filter(Boolean).join(" · ")}</span>
            </h3>
            {question && <p class="soft text">{question}</p>}
            {text && <blockquote>{text}</blockquote>}
            <p class="soft">{describeHearers(message, report)}</p>
          </li>
        );
      })}
    </ul>
  );
}

/** A call that failed never reached a model, so it heard nothing. */
function describeHearers({ heardBy }: Message, { attempts, groups }: Report): string {
  const hearers = heardBy.flatMap((key) => attempts[key] ?? []).filter(({ result }) => result !== "failed");
  const names = hearers.map(({ key, iteration, result }) => {
    const task = groups.find((group) => group.attempts.includes(key))?.task;
    const facts = [task, result === "running" && "under way", result === "interrupted" && "interrupted"].filter(
      Boolean,
    );
    return `iteration ${iteration}${facts.length > 0 ? ` (${facts.join(", ")})` : ""}`;
  });
  return names.length > 0 ? `Heard by ${some(names)}` : "Not heard yet";
}
