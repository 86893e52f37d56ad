import type { Task } from "../../core/tasks.ts";
import { isOwnId } from "./titles.ts";

/** Returns the ids `T3a`, `T3b` and so on for the parts of `T3`, or none if those would be no ids, or are taken. */
export function partIds(whole: string, amount: number, tasks: readonly Task[]): string[] {
  const ids = Array.from({ length: amount }, (_, at) => whole + String.fromCharCode(97 + at));
  return ids.every((id) => isOwnId(id) && !tasks.some((task) => task.id === id)) ? ids : [];
}
