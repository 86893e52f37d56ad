import { readdirSync, readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";

export const ROOT = new URL("../../", import.meta.url);

export const MANUAL = readdirSync(new URL("docs", ROOT)).flatMap((name) =>
  name.endsWith(".md") ? `docs/${name}` : [],
);
export const PAGES = ["README.md", "CONTRIBUTING.md", "plugin/README.md", "bench/README.md", ...MANUAL];

export const read = (path) => readFileSync(new URL(path, ROOT), "utf8");
const tokensIn = (page) => new MarkdownIt().parse(read(page), {});

/** Returns each fenced block that is in one of these languages, with the second-level heading above it. */
function fencesIn(page, languages) {
  let section = "";
  return tokensIn(page).flatMap(({ type, tag, info, content }, at, tokens) => {
    if (type === "heading_open" && tag === "h2") section = tokens[at + 1].content;
    return type === "fence" && languages.includes(info.trim()) ? { section, content } : [];
  });
}

export const blocksIn = (page, languages) => fencesIn(page, languages).map(({ content }) => content);

/** Returns each line of each shell block. A block that names no language counts as a shell block. */
export function commandsIn(page) {
  return fencesIn(page, ["", "sh", "bash", "zsh", "fish", "shell", "console"]).flatMap(({ section, content }) => {
    const lines = content.replace(/ *\\\n */g, " ").split("\n");
    return lines.flatMap((line) => {
      const [, text, comment = ""] = /^((?:"[^"]*"|'[^']*'|.)*?)(?:(?:^|\s)#(.*))?$/.exec(line);
      return text.trim() ? { section, text: text.trim(), comment } : [];
    });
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
