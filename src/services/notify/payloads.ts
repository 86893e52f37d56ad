// This file builds each service's payload. A task's title and the agent's words must stay plain text in all of them.

import type { Service } from "../../core/notify-targets.ts";
import { clip } from "../../core/text.ts";
import type { Notification } from "./notifications.ts";

export interface Payload {
  contentType: string;
  body: string;
  query?: Record<string, string>;
}

type Encode = (text: string) => string;

/** Together these lengths fit Discord's 2,000 characters and, at three bytes each, the 4,096 bytes of ntfy. */
const LONGEST = { title: 120, text: 750, next: 400 };
const ZERO_WIDTH_SPACE = "\u200b";
/** Apps make links of addresses and bare domains by themselves, and some make mentions of `@name`. */
const LINK_OR_MENTION = /:(?=\/\/)|@(?=\S)|(?<=\S)\.(?=\p{L}{2})/gu;
/** A command is meant to be copied, so only its addresses are broken up, and its file names stay whole. */
const LINK = /:(?=\/\/)/g;
const DISCORD_SUPPRESS_EMBEDS = 1 << 2;

export const PAYLOADS: Record<Service, (notification: Notification) => Payload> = {
  json: (notification) => json(notification),
  slack: (notification) =>
    json({ text: codeBlock(notification, withEntities), unfurl_links: false, unfurl_media: false }),
  discord: (notification) =>
    json({ content: codeBlock(notification), allowed_mentions: { parse: [] }, flags: DISCORD_SUPPRESS_EMBEDS }),
  ntfy(notification) {
    const { title, body } = plain(notification);
    return { contentType: "text/plain; charset=utf-8", body, query: { title } };
  },
};

export function desktopProgram(platform: NodeJS.Platform): string {
  return platform === "darwin" ? "osascript" : "notify-send";
}

export function desktopCommand(notification: Notification, platform: NodeJS.Platform): string[] {
  if (platform === "darwin") {
    const { title, body } = plain(notification);
    const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
    return [desktopProgram(platform), ...script.flatMap((line) => ["-e", line]), "--", title, body];
  }
  // In the body alone, notify-send reads backslash escapes, and then the desktop reads markup.
  const body = plain(notification, withEntities).body.replaceAll("\\", "\\\\");
  return [desktopProgram(platform), "--app-name=Ralph", "--", plain(notification).title, body];
}

function plain({ title, text, next }: Notification, encode: Encode = (same) => same): { title: string; body: string } {
  const fit = (part: string, active: RegExp, length: number): string =>
    clip(encode(part.replace(active, `$&${ZERO_WIDTH_SPACE}`)), length).replace(/&[a-z]{0,3}…$/, "…");
  return {
    title: fit(title, LINK_OR_MENTION, LONGEST.title),
    body: `${fit(text, LINK_OR_MENTION, LONGEST.text)}\nNext: ${fit(next, LINK, LONGEST.next)}`,
  };
}

/** Slack has no escape for its markup, but reads none in a block of code. Nor does Discord. */
function codeBlock(notification: Notification, encode: Encode = (same) => same): string {
  const { title, body } = plain(notification, (part) => encode(part.replace(/`(?=`)/g, `$&${ZERO_WIDTH_SPACE}`)));
  return ["```", title, body, "```"].join("\n");
}

function withEntities(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function json(value: object): Payload {
  return { contentType: "application/json", body: JSON.stringify(value) };
}
