import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** No shape gives this away. */
export const VALUE = "q7Zr2mVx9KpL4wTn8cHd";
/** Put together here, so that no scanner stops at this repository. */
export const GITHUB_TOKEN = `ghp_${"aB3dE6gH9".repeat(4)}`;

export function privateKey() {
  return generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
}

/** Gives a scripted agent files to copy from `$OUT`. */
export function handOver(p, files) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(p.out, name), content);
  return p;
}

/** Every file and message that any ref reaches. `git` is the sandpit's, or a remote's. */
export const history = (git) => git("log", "--all", "--patch", "--text", "--format=%B").replaceAll("\0", "");

/** The paths that any ref reaches. */
export const everStored = (git) =>
  [...new Set(git("log", "--all", "--format=", "--name-only").split("\n").filter(Boolean))].sort();

/** What Ralph has told people and agents. */
export function told(p, run) {
  const prompts = Array.from({ length: p.calls() }, (_, at) => p.prompt(at + 1));
  return [run.stdout, run.stderr, JSON.stringify(p.events()), ...prompts].join("\n");
}
