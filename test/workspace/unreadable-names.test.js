import { expect, taskList, test } from "../support/test.js";

/** `café` in Latin-1. */
const ODD = String.raw`"$(printf 'caf\351')"`;
const COMMITTED = `echo old > ${ODD}; git add -A; git commit -qm odd`;

test.for([
  ["makes", "true", `echo new > ${ODD}`],
  ["makes, in a lane,", "true", `echo new > ${ODD}`, "--parallel", "2"],
  ["makes, in a call that fails,", "true", `if [ $CALL = 1 ]; then echo new > ${ODD}; exit 1; fi`],
  ["edits", COMMITTED, `echo new > ${ODD}`],
  ["removes", COMMITTED, `rm ${ODD}`],
])("an agent that %s a file whose name is not UTF-8 leaves the run unverified", async (row, { project }) => {
  const [, before, script, ...flags] = row;
  const p = project({ "TASKS.md": taskList(1) }).agent(`${script}; work; claim`);
  p.sh(before);
  const run = await p.run("--check", "true", ...flags);
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Complete, but unverified.*names are not UTF-8.*caf/s);
  expect((await p.status()).verified).toBe(false);
});

test.for([
  ["the user's", `echo mine > ${ODD}`, "true", "true"],
  ["a check's", "true", "true", `echo output > ${ODD}`],
  ["one whose name holds the replacement character", "true", "echo new > \ufffd", "true"],
])("a file that is %s does not", async ([, before, script, check], { project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(`${script}; work; claim`);
  p.sh(before);
  expect((await p.run("--check", check)).stdout).toContain("Complete and verified");
});
