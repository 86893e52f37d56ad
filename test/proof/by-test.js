import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Gives the sandpit an agent whose nth call writes the nth set of files, and then runs `end`. */
export function writing(p, calls, end = "claim") {
  for (const [at, files] of calls.entries()) {
    mkdirSync(join(p.out, `work-${at + 1}`));
    for (const [name, text] of Object.entries(files)) {
      const path = join(p.out, `work-${at + 1}`, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
  }
  return p.agent(`[ ! -d "$OUT/work-$CALL" ] || cp -R "$OUT/work-$CALL/." .; ${end}`);
}

/** Lists what the gate found each time that it ran, as "T1 proves: why". */
export function findings(p) {
  return p
    .events()
    .filter(({ type, gate }) => type === "gate-checked" && gate === "proof")
    .flatMap(({ result }) => result.findings.map(({ task, result, text }) => `${task} ${result}: ${text}`));
}
