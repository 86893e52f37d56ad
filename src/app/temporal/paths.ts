import { join, relative } from "node:path";
import type { Input } from "../../core/settings.ts";

/** The history gives this as the project's path, so that it reveals no machine's real path. */
export const NOWHERE = "/";

/** Returns the input for a copy of the project at `root`. */
export function movedTo(root: string, input: Input): Input {
  return { ...input, root, cwd: join(root, relative(input.root, input.cwd)) };
}
