import { expect, test } from "../support/test.js";
import { Session } from "./support.js";

const TASK_DONE = "<promise>TASK_DONE</promise>";

test("a stuck task is restarted and split, and the session words the commit", async ({ project }) => {
  const planner = String.raw`result 'PART: Lay the beams | Oak.\nPART: Lay the tiles | Clay.\nSPLIT' 1`;
  const p = project({ "TASKS.md": "- [ ] T1 Build the roof\n  - check: `test -e tiles`\n" }).agent(planner, "claude");
  const claude = new Session(p);
  await claude.type("/ralph-loop --max-attempts 4");
  const attempt = async (file, message = "") => {
    p.write({ [file]: "" });
    return (await claude.stop(`${message}\n${TASK_DONE}`)).prompt;
  };
  await attempt("straw");
  expect(await attempt("sticks")).toContain("take a different approach");
  expect(await attempt("mud")).toContain("T1a Lay the beams");
  expect(await attempt("beams", "<commit>Raise the beams</commit>")).toContain("T1b Lay the tiles");
  expect([p.subjects().at(-1), p.tracked(), p.has("straw")]).toEqual(["Raise the beams", ["TASKS.md", "beams"], false]);
});
