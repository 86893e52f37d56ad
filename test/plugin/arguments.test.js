import fc from "fast-check";
import { expect, test } from "vitest";
import { parseArguments } from "../../src/app/plugin/arguments.ts";
import { OPTIONS } from "../../src/engine/settings/options.ts";

const parse = (text) => parseArguments(text, OPTIONS);
const THREE = { "max-iterations": "3" };

test.for([
  ["", null, {}],
  ["--max-iterations 3", null, THREE],
  ["Don't  break it's tests --max-iterations 3", "Don't  break it's tests", THREE],
  ['"Build it" --completion-promise "ALL DONE"', "Build it", { "completion-promise": "ALL DONE" }],
  ["--max-iterations=3 'Don't stop' --no-checks", "Don't stop", { ...THREE, "no-checks": true }],
  ['"Build it" --push', "Build it", { push: true }],
  ["--no-checks Build it", "Build it", { "no-checks": true }],
  ["“Build it” --check “npm test”", "Build it", { check: ["npm test"] }],
  ['"Add a --verbose flag" --max-iterations 3', "Add a --verbose flag", THREE],
  ['"Say "hi" twice"\n--max-iterations\u00a03', 'Say "hi" twice', THREE],
  ['"Foo" is broken --check "npm test"', '"Foo" is broken', { check: ["npm test"] }],
  ['"Foo" and "Bar"', '"Foo" and "Bar"', {}],
  ["'tis broken", "'tis broken", {}],
  ["Run `git log --oneline`\n```\nx --y\n``` --max-iterations 3", "Run `git log --oneline`\n```\nx --y\n```", THREE],
  ["a\n---\n- b -- c $(d) 完成", "a\n---\n- b -- c $(d) 完成", {}],
  [
    String.raw`Go --check="grep \"a\|b\" f" --check 'x --y' --check=--z`,
    "Go",
    { check: ['grep "a\\|b" f', "x --y", "--z"] },
  ],
])("%j has the prompt %j", ([text, prompt, flags]) => {
  expect(parse(text)).toEqual({ prompt, flags });
});

test.for([
  ["Go --max-iteration 3", /no flag --max-iteration here.*Did you mean --max-iterations\?/],
  ['"Go" --complition-promise "DONE"', /Did you mean --completion-promise\?/],
  ["Go —max-iterations 3", /Did you mean --max-iterations\?/],
  ["Go -max-iterations 3", /Did you mean --max-iterations\?/],
  ["Add a --verbose flag", /no flag --verbose.*the whole prompt in quotes/],
  ["Teach deploy.sh the option --push", /may be a flag, or the end of the prompt/],
  ["Go --plush-toy", /here. If it is/],
  ["Go --constructor x", /no flag --constructor/],
  ["Go --check npm test", /"test" comes after the flags/],
  ['Go --check "npm test', /--check has no value/],
  ["Go --check --no-checks", /--check has no value/],
  ["Go --max-iterations", /--max-iterations has no value/],
  ["Go --no-checks=true", /takes no value/],
])("%j is refused", ([text, message]) => {
  const refusal = () => {
    try {
      return parse(text);
    } catch (error) {
      return `${error.message} ${error.fix}`;
    }
  };
  expect(refusal()).toMatch(message);
});

test("a prompt that names no flag is never changed, with flags on either side", () => {
  const piece = fc.constantFrom("'", '"', "`", "```", "\\", "$(x)", "--- ", "\n", "\r\n", " ", "\t", "a", "完", "🙂");
  const property = fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
    const prompt = `Do ${pieces.join("")}.`;
    expect(parse(`--pr ${prompt} --max-iterations 3`)).toEqual({ prompt, flags: { pr: true, ...THREE } });
  });
  fc.assert(property, { seed: 1225, numRuns: 2000 });
});
