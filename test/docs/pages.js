import { readdirSync, readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";

export const ROOT = new URL("../../", import.meta.url);
const manual = readdirSync(new URL("docs", ROOT)).filter((name) => name.endsWith(".md"));

export const PAGES = ["README.md", "CONTRIBUTING.md", "plugin/README.md", ...manual.map((name) => `docs/${name}`)];

export const read = (path) => readFileSync(new URL(path, ROOT), "utf8");
const tokensIn = (page) => new MarkdownIt().parse(read(page), {});

/** The text of each fenced block that is in one of these languages. */
export function blocksIn(page, languages) {
  const fences = tokensIn(page).filter(({ type, info }) => type === "fence" && languages.includes(info.trim()));
  return fences.map(({ content }) => content);
}

/** Each line of each shell block. A block that names no language counts as one. */
export function commandsIn(page) {
  const lines = blocksIn(page, ["", "sh", "bash", "zsh", "fish", "shell", "console"]).flatMap((block) =>
    block.replace(/ *\\\n */g, " ").split("\n"),
  );
  return lines.flatMap((line) => {
    const [, text, comment = ""] = /^((?:"[^"]*"|'[^']*'|.)*?)(?:(?:^|\s)#(.*))?$/.exec(line);
    return text.trim() ? { text: text.trim(), comment } : [];
  });
}

const inlineIn = (page, wanted) =>
  tokensIn(page)
    .flatMap(({ children }) => children ?? [])
    .filter(({ type }) => type === wanted);

export const spansIn = (page) => inlineIn(page, "code_inline").map(({ content }) => content);
export const linksIn = (page) => inlineIn(page, "link_open").map((token) => token.attrGet("href"));

export function headingsIn(page) {
  return tokensIn(page).flatMap(({ type }, at, tokens) => (type === "heading_open" ? tokens[at + 1].content : []));
}
