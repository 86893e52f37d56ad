import { join, relative } from "node:path";
import type { Input } from "../../core/settings.ts";

/** The history has the project at this path, so that it holds none of any machine's. */
export const NOWHERE = "/";

/** The input, for a copy of the project at `root`. */
export function movedTo(root: string, input: Input): Input {
  return { ...input, root, cwd: join(root, relative(input.root, input.cwd)) };
}
