// These projects have no manifest but the task runner's, and their runner only counts the tests that pass.
import { minitest } from "./ruby.js";

const TEST = "ruby -Ilib test/calc_test.rb";

function withRunner(tool, file, text) {
  return {
    tools: [tool, "ruby"],
    fixed: minitest.fixed,
    proof: minitest.proof,
    files(size, tests) {
      const { Gemfile, Rakefile, ...source } = minitest.files(size, tests);
      return { ...source, [file]: text };
    },
  };
}

export const just = withRunner("just", "justfile", `test:\n    ${TEST}\n`);

/** With `sources`, Task skips the tests while those files are as they were. */
export const task = withRunner(
  "task",
  "Taskfile.yml",
  `version: "3"\ntasks:\n  test:\n    sources: ["**/*.rb"]\n    cmds: ["${TEST}"]\n`,
);
