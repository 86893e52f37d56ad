import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withAttention } from "../../src/core/attention.ts";
import { addRemote, expect, test } from "../tasks/trackers/support.js";

const NOTE = "Ask @everyone about [this](https://evil.test) and <b>that</b>";

test("a note of a refused attempt reaches the person everywhere, as text", async ({ tracked }) => {
  const { server, sandpit: p, run } = await tracked("GitHub", ["Sand"]);
  addRemote(p);
  p.agent(`echo $CALL > work.txt; [ $CALL = 2 ] || printf '<attention>\\033[31m%s</attention>\\n' '${NOTE}'; claim`);
  const ran = await run("--pr", "--check", "! grep -qs 1 work.txt", "--notify", 'cmd:cat > "$OUT/told"');
  expect(ran).toExit(0);
  expect(ran.stdout).toMatch(/Attention +#1: Ask @everyone/);
  expect((await p.status()).attention).toEqual([{ task: "#1", iteration: 1, text: NOTE }]);
  expect(server.pulls[0].body).toContain(`\n- \`#1: ${NOTE}\`\n`);
  expect(JSON.parse(readFileSync(join(p.out, "told"), "utf8")).text).toContain(`Attention, #1: ${NOTE}`);
  const { stdout } = await p.ralph("report", "--format", "md");
  expect(stdout).toContain(`### Needs a person\n\n- Attention: \`#1: ${NOTE}\`\n`);
  expect(stdout).toContain(`  - Attention: \`${NOTE}\`\n  - Changed 1 file, +1 −0: \`work.txt\` +1 −0\n`);
});

test("the notes are bounded for each task and in all, and a repeat is kept once", () => {
  const add = (state, [subject, attention], at) =>
    withAttention(state, at, { claims: { subject }, signals: { attention } });
  const texts = (notes) => notes.reduce(add, {}).attention.map(({ text }) => text);
  expect(texts([["T2", "x"], ...[..."abcdefd"].map((text) => ["T1", text])]).join("")).toBe("xbcefd");
  expect(texts(Array.from({ length: 150 }, (_, at) => [`T${at}`, "x"]))).toHaveLength(100);
});
