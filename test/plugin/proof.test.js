import { HEAD, nodeProject, provers, testOf } from "../proof/person.js";
import { expect, test } from "../support/test.js";
import { Session } from "./support.js";

const TASK_DONE = "<promise>TASK_DONE</promise>";

test("a loop sends a hollow test back, and ends unproven for a task with no proof", async ({ project }) => {
  const p = nodeProject(project, "- [ ] T1 Add half\n- [ ] T2 Write notes\n");
  const claude = new Session(p);
  expect((await claude.type("/ralph-loop --no-review --check 'node --test'")).prompt).toContain("<no-test>");

  p.write({
    "half.js": "export const half = (a) => a / 2;\n",
    "test/half.test.js": `${HEAD}import { half } from "../half.js";\n\ntest("halves", () => assert.ok(half));\n`,
  });
  expect((await claude.stop(TASK_DONE)).prompt).toContain("still passes when half returns a wrong value");
  p.write({ "test/half.test.js": testOf("halves", "half.js", "half(4)", 2) });
  expect((await claude.stop(TASK_DONE)).prompt).toContain("T2 Write notes");
  p.write({ "NOTES.md": "Notes\n" });
  const last = await claude.stop(TASK_DONE);

  expect([last.prompt, last.told]).toEqual([null, expect.stringMatching(/unproven.*ralph approve T2/s)]);
  expect(await provers(p)).toEqual({ T1: "test", T2: "" });
  expect(p.dirty()).toBe("");
});
