import fc from "fast-check";
import { expect, test } from "vitest";
import { runInShell } from "../../src/system/process/shells.ts";

const env = { PATH: "/usr/bin:/bin" };
const hostile = fc.string({
  unit: fc.constantFrom(..."'\"`$()\\%s0-n \n\t;#*=é中\u0001\u0081".split("")),
  maxLength: 12,
});

test("arguments, variables and input arrive byte for byte, whatever they hold", async () => {
  const script = 'printf "[%s]" "$VALUE" "$@"; cat';
  const property = fc.asyncProperty(fc.array(hostile), hostile, fc.array(hostile), async (args, VALUE, parts) => {
    const input = parts.join("\0");
    const { code, stdout } = await runInShell(env, {
      argv: ["sh", "-c", script, "sh", ...args],
      env: { VALUE },
      input,
    });
    expect([code, stdout.toString()]).toEqual([0, [VALUE, ...args].map((word) => `[${word}]`).join("") + input]);
  });
  await fc.assert(property, { seed: 1225, numRuns: 150 });
});

test("commands at once keep their own output and exit code, also when it is large or their input goes unread", async () => {
  const run = (script, input) => runInShell(env, { argv: ["sh", "-c", script], env: {}, input });
  const [large, failed] = await Promise.all([
    run("head -c 3000000 /dev/zero"),
    run("echo no >&2; exit 129", "x".repeat(500_000)),
  ]);
  expect([large.code, large.stdout.length, large.stderr]).toEqual([0, 3_000_000, ""]);
  expect([failed.code, failed.stderr.split("\n")[0]]).toEqual([129, "no"]);
  expect((await run("kill -9 $PPID")).code).toBe(null);
  expect((await run("echo $VALUE again")).stdout.toString()).toBe("again\n");
});
