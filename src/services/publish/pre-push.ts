import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { shellQuote } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import { isProgram } from "../../system/process/which.ts";
import { ownTokens } from "../tokens.ts";
import type { PublishedRun } from "./published-run.ts";

/**
 * Resolves to git options with which the `pre-push` hook runs confined or, under `--sandbox`, not at all. A push needs
 * the user's keys and runs outside any sandbox, but a hook that the agent could edit must not.
 */
export async function hookOptions({ state, sandbox, folder, snapshots: { git } }: PublishedRun): Promise<string[]> {
  const from = (hooks: string): string[] => ["-c", `core.hooksPath=${hooks}`, "-c", "core.fsmonitor=false"];
  if (state.settings.sandbox) return from("/dev/null");
  if (!sandbox?.canLift?.()) return [];

  const hook = join(await hooksFolder(git), "pre-push");
  const confined = isProgram(hook) && sandbox.confine({ argv: [hook], onLine() {} }, git.root);
  if (!confined) return from("/dev/null");
  // The hook often runs the tests, so it does without the tokens that the push has for a credential helper.
  const unset = ownTokens(state.input, state.settings, git.env).flatMap((name) => ["-u", name]);
  const inside = `${["/usr/bin/env", ...unset, ...confined.argv].map(shellQuote).join(" ")} "$@"`;
  // Git LFS uploads from this hook, and needs the keys for that. So its step is skipped inside, and taken outside.
  const lines = /\bgit[ -]lfs\b/.test(readFileSync(hook, "latin1"))
    ? [
        "refs=$(cat)",
        `printf '%s\\n' "$refs" | GIT_LFS_SKIP_PUSH=1 ${inside} || exit`,
        `printf '%s\\n' "$refs" | git lfs pre-push "$@"`,
      ]
    : [`exec ${inside}`];
  const own = join(folder, "push-hooks");
  mkdirSync(own, { recursive: true });
  writeFileSync(join(own, "pre-push"), ["#!/bin/sh", ...lines, ""].join("\n"), { mode: 0o700 });
  return from(own);
}

async function hooksFolder(git: Git): Promise<string> {
  // The last value is the one with which Ralph's own git turns hooks off.
  const chosen = (await git.run(["config", "--type=path", "--get-all", "core.hooksPath"])).split("\n").at(-2);
  return resolve(git.root, chosen ?? join(await git.run(["rev-parse", "--git-common-dir"]), "hooks"));
}
