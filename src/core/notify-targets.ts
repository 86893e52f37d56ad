import { UsageError } from "./errors.ts";
import type { NotifyTarget } from "./settings.ts";

export type Service = Exclude<NotifyTarget["kind"], "desktop" | "cmd" | "webhook">;

/** A chosen target is as the user typed it. `secret` is its address or its command, unless a variable holds that. */
export interface ChosenTarget {
  target: NotifyTarget;
  secret: string | null;
}

export const TARGET_WANTED =
  "desktop, cmd:COMMAND, none, or a webhook as https://… or env:VARIABLE, which may follow json:, slack:, discord: or ntfy:";

const NAMES: Record<NotifyTarget["kind"], string> = {
  desktop: "the desktop",
  cmd: "a command",
  webhook: "a webhook",
  json: "a webhook",
  slack: "Slack",
  discord: "Discord",
  ntfy: "ntfy",
};
const WEBHOOK = /^(?:(json|slack|discord|ntfy):\s*)?(?:env:([A-Za-z_]\w*)|(.*))$/s;
/** This pattern matches an address from its scheme on or, where that was left out, from the end of its host. */
const ADDRESS = /(?:\bhttps?\b:?[/\\]+|:\/\/|(?<=\w\.[a-z]{2,20}(?::\d{1,5})?)\/)\S*/gi;

/** Returns null if the text names no target. */
export function parseTarget(text: string): ChosenTarget | null {
  // The key is random, because a hash would let a reader of the journal try guesses at the address.
  const key = crypto.randomUUID().slice(0, 8);
  if (text === "desktop") return { target: { kind: text, key: text, variable: null }, secret: null };
  const command = /^cmd:\s*(\S.*)$/s.exec(text)?.[1];
  if (command) return { target: { kind: "cmd", key, variable: null }, secret: command };
  const [, named, variable, address = ""] = WEBHOOK.exec(text) ?? [];
  const kind = named as Service | undefined;
  if (variable) return { target: { kind: kind ?? "webhook", key, variable }, secret: null };
  if (!isAddress(address)) return null;
  return { target: { kind: kind ?? serviceAt(address), key, variable: null }, secret: address };
}

/** Two addresses with a comma between them would parse as one, so they are refused. */
export function isAddress(text: string): boolean {
  return /^https?:\/\/\S+$/i.test(text) && !/,\w*:?https?:/i.test(text) && URL.canParse(text);
}

export function serviceAt(address: string): Service {
  const { hostname, pathname } = new URL(address);
  if (/^hooks\.slack(?:-gov)?\.com$/.test(hostname)) return "slack";
  if (/(?:^|\.)discord(?:app)?\.com$/.test(hostname)) return pathname.endsWith("/slack") ? "slack" : "discord";
  return hostname.startsWith("ntfy.") ? "ntfy" : "json";
}

export function describeTarget({ kind, variable }: NotifyTarget): string {
  return NAMES[kind] + (variable ? ` at $${variable}` : "");
}

/** Blanks the addresses in an error message that repeats what was typed, since a webhook's address is a secret. */
export function withoutAddresses(text: string): string {
  return text.replace(ADDRESS, "…");
}

/** The plugin's commands call this, because Claude reads whatever is typed there. */
export function refuseTypedAddress(chosen: ChosenTarget[] = []): void {
  if (chosen.every(({ target, secret }) => secret === null || target.kind === "cmd")) return;
  throw new UsageError(
    "A webhook's address is a secret, and Claude would read one that is typed into its conversation.",
    "Put it in an environment variable, and give --notify env:VARIABLE.",
  );
}
