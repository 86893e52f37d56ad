import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { replaceFile } from "../files/replace-file.ts";
import { which } from "../process/which.ts";

/**
 * Returns an agent's PATH, with a `git` in front that drops `GIT_REFLOG_ACTION` when it changes branch. That variable
 * would replace the reflog entry from which `git checkout -` and `@{-1}` learn the previous branch.
 */
export function pathWithGitWrapper(temporary: string, env: NodeJS.ProcessEnv): string | undefined {
  const git = which("git", env);
  if (!git) return env.PATH;
  const folder = join(temporary, "git-wrapper");
  const script = `#!/bin/sh
skip=
for word do
  if [ -n "$skip" ]; then skip=; continue; fi
  case $word in
    -C | -c | --git-dir | --work-tree) skip=1 ;;
    -*) ;;
    checkout | switch) unset GIT_REFLOG_ACTION; break ;;
    *) break ;;
  esac
done
exec ${shellQuote(git)} "$@"
`;
  mkdirSync(folder, { recursive: true });
  replaceFile(join(folder, "git"), script, { mode: 0o700 });
  return [folder, env.PATH].join(delimiter);
}
