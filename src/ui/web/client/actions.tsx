import { createContext, type VNode } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { Action } from "../protocol.ts";
import { request, Unanswered } from "./api.ts";

const NOTICE_MS = 8000;
/** This is longer than the gap in a double click, and than a person needs to notice that a button has moved. */
const SETTLE_MS = 700;
/** These actions may run the project's checks before they answer. */
const SLOW: Action["kind"][] = ["resume", "cancel", "redo", "take-out"];
const SLOW_MS = 3_600_000;
const TOO_SOON = "The page had only just changed, so that press did nothing.";

interface Actions {
  /** Resolves to whether the server carried out the action. */
  act(action: Action): Promise<boolean>;
  /** The page has only just changed, so a press may be meant for a button that was in the same place before. */
  isSettling: boolean;
  /** Tells the user that such a press did nothing, unless they are still being told what their last one did. */
  ignorePress(): void;
  notice: string;
}

export const ActionsContext = createContext<Actions>({
  act: async () => false,
  isSettling: true,
  ignorePress() {},
  notice: "",
});

/** `layout` is a text that changes whenever a button may appear, move or take on another meaning. */
export function useActions(path: string, layout: string): Actions {
  const [notice, setNotice] = useState({ text: "", isFailure: false });
  const [settled, setSettled] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setSettled(layout), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [layout]);
  useEffect(() => {
    const ms = notice.isFailure ? 4 * NOTICE_MS : NOTICE_MS;
    const timer = notice.text ? setTimeout(() => setNotice({ text: "", isFailure: false }), ms) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  const act = async (action: Action): Promise<boolean> => {
    try {
      const text = await request(path, { body: action, ...(SLOW.includes(action.kind) && { timeoutMs: SLOW_MS }) });
      setNotice({ text, isFailure: false });
      return true;
    } catch (error) {
      const outcome = error instanceof Unanswered ? "That may not have been done." : "That was not done.";
      setNotice({ text: `${outcome} ${(error as Error).message}`, isFailure: true });
      return false;
    }
  };
  const ignorePress = (): void => setNotice((old) => (old.text ? old : { text: TOO_SOON, isFailure: false }));
  return { act, ignorePress, isSettling: settled !== layout, notice: notice.text };
}

interface FormProps {
  button: string;
  class?: string;
  /** With a label, the form has a text box, which must be filled in unless it `isOptional`. */
  label?: string;
  isOptional?: boolean;
  /** The user is asked this question first. */
  question?: string;
  action(text: string): Action;
}

/** Shows a button that sends an action. Its text stays in the box until the server has accepted it. */
export function ActionForm({ button, label, isOptional, question, action, ...rest }: FormProps): VNode {
  const { act, isSettling, ignorePress } = useContext(ActionsContext);
  const [text, setText] = useState("");
  const [isBusy, setBusy] = useState(false);
  // A second press can come before the page is drawn again.
  const isSending = useRef(false);
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    // The button ignores presses instead of being disabled, which would take the keyboard's focus from it.
    if (isSettling) return ignorePress();
    if (isSending.current || (question && !confirm(question))) return;
    isSending.current = true;
    setBusy(true);
    if (await act(action(text))) setText("");
    isSending.current = false;
    setBusy(false);
  };
  return (
    <form class={label ? "controls with-text" : "controls"} onSubmit={submit}>
      {label && (
        <textarea
          required={!isOptional}
          rows={1}
          aria-label={label}
          placeholder={label}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
            if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
          }}
        />
      )}
      <button type="submit" class={rest.class} aria-disabled={isBusy || isSettling} aria-busy={isBusy}>
        {button}
      </button>
    </form>
  );
}
