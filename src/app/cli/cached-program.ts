// Compiling Ralph takes longer than the rest of a run's start. So `ralph run` loads the program as one script, with the
// bytecode that V8 made for an earlier run. Node has no such cache of its own before version 22.
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

type Program = typeof import("./program.ts");

/** A process that ends sooner, such as `ralph run --help`, has compiled too little to be worth saving. */
const LEAST_UPTIME_SECONDS = 0.5;

export function loadCachedProgram(): Program {
  const filename = fileURLToPath(new URL("program.cjs", import.meta.url));
  // The cache is code, so it lies beside the program, where only someone who could change the program can write.
  const cache = `${filename}.${Math.trunc(statSync(filename).mtimeMs)}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
  if (script.cachedDataRejected !== false) process.once("exit", () => save(script, cache));
  return script.runInThisContext()(createRequire(filename), import.meta);
}

function save(script: Script, cache: string): void {
  if (process.uptime() < LEAST_UPTIME_SECONDS) return;
  try {
    writeFileSync(`${cache}.${process.pid}.cache`, script.createCachedData());
    renameSync(`${cache}.${process.pid}.cache`, cache);
  } catch {
    // An install that cannot be written to compiles the program each time.
  }
}
