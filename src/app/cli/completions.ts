import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { bash } from "./completions/bash.ts";
import { fish } from "./completions/fish.ts";
import { grammarOf } from "./completions/grammar.ts";
import { zsh } from "./completions/zsh.ts";
import type { Invocation } from "./program.ts";

const SHELLS = new Map(Object.entries({ bash, zsh, fish }));

export default async function completions({ args: [shell = ""] }: Invocation, ralph: Command): Promise<void> {
  const script = SHELLS.get(shell);
  if (!script)
    throw new UsageError(`There are no completions for "${shell}".`, `Give one of ${[...SHELLS.keys()].join(", ")}.`);
  process.stdout.write(script(grammarOf(ralph)));
}
