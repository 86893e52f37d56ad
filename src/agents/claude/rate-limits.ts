import * as z from "zod";
import type { UsageWindow } from "../../core/usage-windows.ts";
import { DEFAULT_RESET_MS } from "../failures.ts";
import { count, flag, text } from "../json-lines.ts";

/** The utilization is a share from 0 to 1, and the reset is in seconds since 1970. */
const usageWindow = z.object({ utilization: count, resetsAt: count });

/** The fields at the top describe the window that binds, and have its utilization only once the CLI warns of it. */
export const rateLimitInfo = usageWindow.extend({
  status: text,
  rateLimitType: text,
  isUsingOverage: flag,
  unifiedWindows: z.record(z.string(), usageWindow).catch({}),
});

/** Any other window, such as `seven_day_opus`, counts one model. */
const SHARED_WINDOWS = ["five_hour", "seven_day", ""];

export function windowsOf(info: z.infer<typeof rateLimitInfo>, now: number): UsageWindow[] {
  const { rateLimitType, isUsingOverage, unifiedWindows } = info;
  const windowOf = (name: string, { utilization, resetsAt }: z.infer<typeof usageWindow>): UsageWindow => ({
    // Without rounding, a share of 0.29 would be just under 29%.
    usedPercent: Math.round(utilization * 10_000) / 100,
    resetsAt: resetsAt * 1000 || now + DEFAULT_RESET_MS,
    ...(!SHARED_WINDOWS.includes(name) && { isForModel: true }),
  });
  const windows = [...Object.entries(unifiedWindows), [rateLimitType, info] as const]
    .filter(([name, { utilization }]) => name !== "overage" && utilization > 0)
    .map(([name, window]) => windowOf(name, window));
  if (!isUsingOverage) return windows;
  return [...windows, { ...windowOf(rateLimitType, info), usedPercent: 100, isOverage: true }];
}
