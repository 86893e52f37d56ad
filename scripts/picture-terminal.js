// Makes the README's picture of the live view, from the demo as it runs in tmux.
import "./setup.js";
import { rmSync, writeFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { Sandpit, until } from "../test/support/sandpit.js";
import { inTerminal } from "../test/support/tmux.js";
import { makeScratch } from "../test/support/tools.js";

const PICTURE = new URL("../docs/images/terminal.svg", import.meta.url);
const SIZE = { columns: 92, rows: 33 };
const CELL = { width: 8.4, height: 19 };
const PADDING = 14;
/** The agent's false claim has been refused, and it has written the mend. */
const MOMENT = /Iteration 3: .*\n.*Wrote slug\.js/;
const COLOURS = { 31: "#ff7b72", 32: "#56d364", 33: "#e3b341", 36: "#56d4dd" };

/** The runs of text in what `tmux capture-pane -e` gives, each with its place and its look. */
function* runsOf(screen) {
  let look = {};
  for (const [row, line] of screen.split("\n").entries()) {
    let column = 0;
    for (const [, codes, gap, text] of line.matchAll(/\p{Cc}\[([\d;]*)m|( +)|(\P{Cc}+?)(?= *\p{Cc}| {2}| *$)/gu)) {
      for (const code of codes?.split(";").map(Number) ?? []) {
        if (code === 0) look = {};
        if (code === 1) look["font-weight"] = "bold";
        if (code === 2) look.opacity = 0.6;
        if (code >= 30 && code <= 39) look.fill = COLOURS[code];
      }
      if (text) yield { row, column, text, look: { ...look } };
      column += (gap ?? text ?? "").length;
    }
  }
}

/** Each run is held to its cells, so that the picture stands up in whatever font the reader has. */
function toSvg(screen) {
  const across = (cells) => Number((cells * CELL.width).toFixed(1));
  const texts = [...runsOf(screen)].map(({ row, column, text, look }) => {
    const place = { x: PADDING + across(column), y: PADDING + (row + 0.75) * CELL.height };
    const attributes = Object.entries({ ...place, textLength: across(text.length), ...look })
      .flatMap(([name, value]) => (value ? `${name}="${value}"` : []))
      .join(" ");
    return `<text ${attributes}>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>`;
  });
  const [width, height] = [across(SIZE.columns), SIZE.rows * CELL.height].map((side) => Math.round(side + 2 * PADDING));
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>Ralph's live view: a claim that the tests pass has been refused, and the agent tries again</title>
<rect width="100%" height="100%" rx="10" fill="#14181f"/>
<g fill="#e6edf3" font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace" font-size="14">
${texts.join("\n")}
</g>
</svg>
`;
}

const scratch = makeScratch();
const cleanUps = [() => rmSync(scratch, { recursive: true })];
try {
  const terminal = inTerminal(new Sandpit(scratch), ["demo"], { ...SIZE, finished: (end) => cleanUps.unshift(end) });
  let screen = "";
  await until(() => {
    screen = terminal.tmux("capture-pane", "-p", "-e");
    return MOMENT.test(stripVTControlCharacters(screen));
  }, "the demo's third iteration");
  await terminal.done();
  writeFileSync(PICTURE, toSvg(screen));
} finally {
  for (const cleanUp of cleanUps) cleanUp();
}
