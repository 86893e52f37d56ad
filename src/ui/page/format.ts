import type { Spend } from "../../core/spend.ts";
import { dollars } from "../../core/text.ts";
import type { Report } from "../report/model.ts";

const TIME = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });
const EXACT_TIME = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const period = (from: number, to: number): string => MOMENT.formatRange(from, Math.max(from, to));
export const moment = (at: number): string => MOMENT.format(at);

/** With commas between the thousands. */
export const grouped = (amount: number): string => amount.toLocaleString("en-US");

/** As fine as a stretch of time of this length needs. */
export function timeWithin(at: number, lengthMs: number): string {
  if (lengthMs > 20 * 3_600_000) return `${DAY.format(at)} ${TIME.format(at)}`;
  return (lengthMs < 600_000 ? EXACT_TIME : TIME).format(at);
}

/** Empty when no cost is known. It never passes an estimate, or a part, off as the whole. */
export function shortCost({ costUsd, estimatedCalls, unknownCalls }: Spend): string {
  if (costUsd === null) return "";
  return `${estimatedCalls > 0 ? "about " : ""}${dollars(costUsd)}${unknownCalls > 0 ? " + unknown" : ""}`;
}

export function projectName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1) || path;
}

export function pageTitle({ standing, root }: Report): string {
  return `${standing.headline} · ${projectName(root)} · Ralph`;
}

/** A share of 1, as an SVG length. */
export function percent(share: number): string {
  return `${Number((share * 100).toFixed(2))}%`;
}

const COMMAND =
  /\b((?:ralph [a-z]|git [a-z]|mv (?=['/]))(?:(?<= )'[^']*'|.)*?)(?=, (?:to|which|after|then) |; | or ralph |$)/s;

/** Ralph's advice in parts, of which every second is a command that works when it is copied. */
export function splitAdvice(advice: string): string[] {
  return advice.split(COMMAND);
}
