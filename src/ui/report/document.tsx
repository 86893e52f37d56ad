import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { render } from "preact-render-to-string";
import { clip, inert } from "../../core/text.ts";

interface Content {
  title: string;
  body: string;
  script?: string;
}

/** A page shows at most this many characters of each of these fields of the model. */
const LONGEST: Record<string, number> = { note: 200, label: 300, command: 1000, reason: 2000, question: 4000 };
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="none" stroke="#3b6fe0" stroke-width="2"><path d="M13.5 8A5.5 5.5 0 1 1 11.5 3.8M12 0v4.5H7.5"/></svg>`;

/** Returns a copy of the data with no escape sequence or direction override in any text. Preact escapes the rest. */
export function fitForPage<T>(data: T, longest = Number.POSITIVE_INFINITY): T {
  const fit = (key: string, value: unknown): unknown =>
    typeof value === "string" ? clip(inert(value), Math.min(LONGEST[key] ?? longest, longest)) : value;
  return JSON.parse(JSON.stringify(data, fit));
}

/** Reads a file that the build has put beside the bundle's chunks. */
export function asset(name: "page.css" | "dashboard.js"): string {
  return readFileSync(new URL(name, import.meta.url), "utf8");
}

/** `body` is trusted markup. The content security policy allows only the page's own style and script. */
export function documentOf({ title, body, script }: Content): { html: string; policy: string } {
  const style = asset("page.css");
  const hash = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = [
    "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:",
    `style-src ${hash(style)}`,
    ...(script ? [`script-src ${hash(script)}`, "connect-src 'self'"] : []),
  ].join("; ");
  const head = render(
    <>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content={policy} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="referrer" content="no-referrer" />
      <title>{title}</title>
      <link rel="icon" href={`data:image/svg+xml,${encodeURIComponent(ICON)}`} />
    </>,
  );
  const code = script ? `<script type="module">${script}</script>` : "";
  return {
    html: `<!doctype html>\n<html lang="en"><head>${head}<style>${style}</style>${code}</head><body>${body}</body></html>\n`,
    policy,
  };
}
