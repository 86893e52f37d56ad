import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Request } from "../../report/model.ts";
import type { Action, RunFeed } from "../protocol.ts";

/** Resolves to whether it was done. */
export type Act = (action: Action) => Promise<boolean>;

export function Controls({ offered, act }: { offered: RunFeed["offered"]; act: Act }): VNode {
  const cancel = async (): Promise<boolean> =>
    confirm("Stop this run, and everything that it started? It can be resumed in a terminal.") &&
    act({ kind: "cancel" });
  return (
    <div class="controls">
      {offered.includes("pause") && <Button text="Pause" press={() => act({ kind: "pause" })} />}
      {offered.includes("resume") && <Button text="Resume" class="main" press={() => act({ kind: "resume" })} />}
      {offered.includes("cancel") && <Button text="Cancel run" class="bad" press={cancel} />}
    </div>
  );
}

export function Reply({ need: { kind, iteration, task, attempt }, act }: { need: Request; act: Act }): VNode {
  if (iteration === null) {
    return (
      <div class="controls">
        <Button text="Release" class="main" press={() => act({ kind: "release", task: task?.id ?? "" })} />
      </div>
    );
  }
  if (kind === "question")
    return (
      <TextForm
        label="Your answer"
        button="Answer"
        class="main"
        send={(text) => act({ kind: "answer", iteration, text })}
      />
    );
  return (
    <>
      <div class="controls">
        <Button text="Approve" class="main" press={() => act({ kind: "approve", iteration })} />
        <a href={`#attempt-${attempt}`}>See its diff and checks</a>
      </div>
      <TextForm
        label="Why it should be undone"
        button="Reject"
        class="bad"
        send={(text) => act({ kind: "reject", iteration, text })}
      />
    </>
  );
}

function Button(props: { text: string; class?: string; press(): Promise<boolean> }): VNode {
  const [isBusy, during] = useBusy();
  return (
    <button type="button" class={props.class} aria-disabled={isBusy} onClick={() => during(props.press)}>
      {props.text}
    </button>
  );
}

/** What was typed stays until it has been taken. */
export function TextForm(props: {
  label: string;
  button: string;
  class?: string;
  send(text: string): Promise<boolean>;
}): VNode {
  const [text, setText] = useState("");
  const [isBusy, during] = useBusy();
  const submit = (event: Event): void => {
    event.preventDefault();
    void during(async () => (await props.send(text)) && setText(""));
  };
  return (
    <form class="controls" onSubmit={submit}>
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
      <button type="submit" class={props.class} aria-disabled={isBusy}>
        {props.button}
      </button>
    </form>
  );
}

/** A second press does nothing. The button is not disabled, which would take the keyboard's focus from it. */
function useBusy(): [boolean, (work: () => Promise<unknown>) => Promise<void>] {
  const [isBusy, setBusy] = useState(false);
  const during = async (work: () => Promise<unknown>): Promise<void> => {
    if (isBusy) return;
    setBusy(true);
    await work().finally(() => setBusy(false));
  };
  return [isBusy, during];
}
