import { addRemote, expect, test } from "../tasks/trackers/support.js";
import { Session } from "./support.js";

test("issues, --push and a measure work across hooks as they do in one process", async ({ tracked }) => {
  const measure = `[[measure]]\nname = "files"\ncommand = "ls"\ncount = 'txt'\nat-most = 2\n`;
  const {
    server,
    sandpit: p,
    commentCounts,
  } = await tracked("GitHub", ["Sand", "Paint"], { "ralph.config.toml": measure });
  const remote = addRemote(p);
  const claude = new Session(p);
  const claim = (files) => {
    p.sh(files);
    return claude.stop("<promise>TASK_DONE</promise>");
  };
  expect((await claude.type(`/ralph-loop ${server.source.join(" ")} --push`)).prompt).toContain("Sand");
  expect(server.stages()).toEqual(["started", "open"]);
  expect((await claim("touch a.txt")).prompt).toContain("Paint");
  expect((await claim("touch b.txt c.txt")).told).toContain("Refused");
  expect(server.stages()).toEqual(["closed", "started"]);
  expect((await claim("rm c.txt")).told).toContain("Complete, and the checks pass");
  expect([server.stages(), commentCounts()]).toEqual([
    ["closed", "closed"],
    [1, 1],
  ]);
  expect(remote("rev-parse", "main")).toBe(p.git("rev-parse", "HEAD"));
});
