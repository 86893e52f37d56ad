import { type ComponentType, createContext } from "preact";
import type { Attempt, Request } from "../report/model.ts";

/** What differs between the report, which is a record, and the dashboard, which is live. */
export interface Parts {
  Detail: ComponentType<{ attempt: Attempt; isOpen: boolean }>;
  Reply?: ComponentType<{ need: Request }>;
}

export const PartsContext = createContext<Parts>({ Detail: () => null });
