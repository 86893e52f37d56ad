import type { Report } from "../report/model.ts";

const TIME = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });
const EXACT_TIME = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const dateRange = (from: number, to: number): string => MOMENT.formatRange(from, Math.max(from, to));
export const dateTime = (at: number): string => MOMENT.format(at);

export const grouped = (amount: number): string => amount.toLocaleString("en-US");

export function timeWithin(at: number, lengthMs: number): string {
  if (lengthMs > 20 * 3_600_000) return `${DAY.format(at)} ${TIME.format(at)}`;
  return (lengthMs < 600_000 ? EXACT_TIME : TIME).format(at);
}

export function projectName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1) || path;
}

export function pageTitle({ status, root }: Report): string {
  return `${status.headline} · ${projectName(root)} · Ralph`;
}

/** Returns the id of a group's part of the page. */
export function anchorOf(groupKey: string): string {
  return encodeURIComponent(groupKey).replace("%20", "-");
}

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(2))}%`;
}

const COMMAND =
  /\b((?:ralph [a-z]|git [a-z]|mv (?=['/]))(?:(?<= )'[^']*'|.)*?)(?=, (?:to|which|after|then) |; | or ralph |$)/s;

/** Splits Ralph's advice into parts. Every second part is a command that works when it is copied. */
export function splitAdvice(advice: string): string[] {
  return advice.split(COMMAND);
}
