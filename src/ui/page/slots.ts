import { type ComponentChildren, createContext, type FunctionComponent } from "preact";
import { useContext } from "preact/hooks";
import type { Attempt, DiffSource, Group, PendingNeed } from "../report/model.ts";

export interface FoldProps {
  id: string;
  class: string;
  open?: boolean;
  children: ComponentChildren;
}

/** The report and the dashboard share one page, and differ in these parts of it. */
export interface Slots {
  /** The report holds all details and diffs, and the dashboard fetches each when it is shown. */
  Detail: FunctionComponent<{ attempt: Attempt }>;
  Diff: FunctionComponent<{ id: string; source: DiffSource }>;
  /** Only the dashboard has the rest: folds that stay open after a reload, and forms in place of commands. */
  Details?: FunctionComponent<FoldProps>;
  Reply?: FunctionComponent<{ need: PendingNeed }>;
  Review?: FunctionComponent<{ group: Group }>;
}

export const SlotsContext = createContext<Slots>({ Detail: () => null, Diff: () => null });

export function useSlots(): Slots {
  return useContext(SlotsContext);
}
