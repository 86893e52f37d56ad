import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { PendingNeed } from "../../report/model.ts";
import type { Action, RunFeed } from "../protocol.ts";

/** Resolves to whether the server carried out the action. */
export type Act = (action: Action) => Promise<boolean>;

export function Controls({ offered, act }: { offered: RunFeed["offered"]; act: Act }): VNode {
  const cancel = async (): Promise<boolean> =>
    confirm("Stop this run, and everything that it started? It can be resumed in a terminal.") &&
    act({ kind: "cancel" });
  return (
    <div class="controls wrap">
      {offered.includes("pause") && <ActionForm button="Pause" send={() => act({ kind: "pause" })} />}
      {offered.includes("resume") && <ActionForm button="Resume" class="main" send={() => act({ kind: "resume" })} />}
      {offered.includes("cancel") && <ActionForm button="Cancel run" class="bad" send={cancel} />}
    </div>
  );
}

export function Reply({ need: { kind, iteration, task, attempt }, act }: { need: PendingNeed; act: Act }): VNode {
  if (iteration === null)
    return <ActionForm button="Release" class="main" send={() => act({ kind: "release", task: task?.id ?? "" })} />;
  const answer = (text: string): Promise<boolean> => act({ kind: "answer", iteration, text });
  const reject = (text: string): Promise<boolean> => act({ kind: "reject", iteration, text });
  if (kind === "question") return <ActionForm label="Your answer" button="Answer" class="main" send={answer} />;
  return (
    <>
      <div class="controls wrap">
        <ActionForm button="Approve" class="main" send={() => act({ kind: "approve", iteration })} />
        <a href={`#attempt-${attempt}`}>See its diff and checks</a>
      </div>
      <ActionForm label="Why it should be undone" button="Reject" class="bad" send={reject} />
    </>
  );
}

/** Shows a button and, given a `label`, a text box. The text stays until the server has accepted it. */
export function ActionForm(props: {
  button: string;
  label?: string;
  class?: string;
  send(text: string): Promise<boolean>;
}): VNode {
  const [text, setText] = useState("");
  const [isBusy, setBusy] = useState(false);
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    // A busy button ignores presses instead of being disabled, which would take the keyboard's focus from it.
    if (isBusy) return;
    setBusy(true);
    if (await props.send(text).finally(() => setBusy(false))) setText("");
  };
  return (
    <form class="controls wrap" onSubmit={submit}>
      {props.label && (
        <textarea
          required
          rows={1}
          aria-label={props.label}
          placeholder={props.label}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
            if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
          }}
        />
      )}
      <button type="submit" class={props.class} aria-disabled={isBusy}>
        {props.button}
      </button>
    </form>
  );
}
