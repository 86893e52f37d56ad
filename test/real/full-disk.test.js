import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { RALPH } from "../support/sandpit.js";
import { expect, taskList, test } from "../support/test.js";
import { linkTool } from "../support/tools.js";

/** A small disk that only this script can see holds either Ralph's records or the project. The agent fills it. */
const SCRIPT = `
mount -t tmpfs -o size=2m tmpfs "$DISK"
if [ "$HOLDS" = records ]; then export RALPH_HOME="$DISK/state"; else cp -a . "$DISK/project" && cd "$DISK/project"; fi
node "$RALPH" run --proof off --agent-cmd agent --check "echo checked"; echo "first: $?"
rm "$DISK/filler"
node "$RALPH" resume > /dev/null; echo "second: $?"
git log --format=%s; git status --short`;

test.for(["records", "project"])(
  "a full disk stops the run with that cause, and it resumes: %s",
  (HOLDS, { project }) => {
    const p = project({ "TASKS.md": taskList(3) }).agent(
      'work; [ $CALL = 2 ] && cat /dev/zero > "$DISK/filler" 2> /dev/null; claim',
    );
    const DISK = join(p.base, "disk");
    mkdirSync(DISK);
    for (const tool of ["unshare", "mount"]) linkTool(tool, p.bin);
    const { stdout, stderr } = spawnSync("unshare", ["--mount", "--map-root-user", "sh", "-c", SCRIPT], {
      cwd: p.dir,
      env: { ...p.env, DISK, HOLDS, RALPH },
      encoding: "utf8",
    });
    expect(stderr).toBe("");
    expect(stdout).toMatch(/Blocked\. The disk is full/);
    expect(stdout).toMatch(/first: 5\nsecond: 0\nT3 Step 3\nT2 Step 2\nT1 Step 1\nstart\n$/);
  },
);
