// Compiling Ralph takes longer than most commands do. So the program loads as one script, with the bytecode that V8
// made for an earlier command. Node has no such cache of its own before version 22.
import { createRequire } from "node:module";
import { ignoringErrors } from "../../system/ignore-errors.ts";

declare const SOURCE_HASH: string;
/** The program requires each large library by one of these relative names. */
declare const LIBRARY_SCRIPTS: string[];

// To import one of Node's modules is to load all that it could export, which `ralph --version` has no time for.
const load = createRequire(import.meta.url);
const fs: typeof import("node:fs") = load("node:fs");
const { fileURLToPath }: typeof import("node:url") = load("node:url");
const vm: typeof import("node:vm") = load("node:vm");

/** Bytecode is saved after this long at the latest, because V8 later discards that of functions that ran only at first. */
const SAVE_AFTER_MS = 5000;
/** A cache ends with the time for which its script had been running. */
const AGE_BYTES = 4;
const EXIT_USAGE = 64;

const inInstall = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

/** Each command has bytecode of its own, and so loads none that only others need. */
export function loadCachedProgram(command: string): typeof import("./program.ts") {
  const filename = inInstall("program.cjs");
  // V8 itself compares only the script's length, its own version and its flags, and refuses a cache that is cut short.
  const build = [SOURCE_HASH.slice(0, 12), Math.trunc(fs.statSync(filename).mtimeMs), process.version, process.arch];
  // The bytecode is code, so it lies beside the program, where only someone who could change the program can write.
  // It has no folder, because one that root had made would keep the install's owner from removing the install.
  const cache = inInstall(`${/^[a-z][a-z-]{0,20}$/.test(command) ? command : "help"}-${build.join("-")}.cache`);
  const cachedData = ignoringErrors(() => fs.readFileSync(cache));
  const script = new vm.Script(fs.readFileSync(filename, "utf8"), { filename, cachedData });
  const savedAge = script.cachedDataRejected === false ? cachedData?.readUInt32LE(cachedData.length - AGE_BYTES) : 0;
  saveWhenOlder(script, cache, 2 * (savedAge ?? 0));
  return script.runInThisContext()(requireWithLibraries(), import.meta);
}

/**
 * Returns a `require` that compiles each library on its first use. All are read now, since by then the install may have
 * been upgraded or removed. If it is in the project's `node_modules`, even a confined agent may have rewritten it.
 */
function requireWithLibraries(): (name: string) => unknown {
  const sources = new Map(LIBRARY_SCRIPTS.map((name) => [name, fs.readFileSync(inInstall(name))]));
  const libraries = new Map<string, unknown>();
  return (name) => {
    const source = sources.get(name);
    if (source) libraries.set(name, vm.runInThisContext(source.toString(), inInstall(name))(load, import.meta));
    sources.delete(name);
    return libraries.get(name) ?? load(name);
  };
}

/** A script that runs for much longer than the one that was saved, as a run does after `run --help`, compiles more. */
function saveWhenOlder(script: InstanceType<typeof vm.Script>, cache: string, leastAge: number): void {
  if (leastAge >= SAVE_AFTER_MS) return;
  const loadedAt = process.uptime();
  const saveOnce = (code?: number): void => {
    process.off("exit", saveOnce);
    const age = Math.ceil((process.uptime() - loadedAt) * 1000);
    // A mistyped command must leave no file.
    if (age > leastAge && code !== EXIT_USAGE) save(script, cache, Math.min(age, SAVE_AFTER_MS));
  };
  process.on("exit", saveOnce);
  setTimeout(saveOnce, SAVE_AFTER_MS).unref();
}

/** Other processes read the cache meanwhile, and V8 trusts its contents, so it gets its name only once it is on the disk. */
function save(script: InstanceType<typeof vm.Script>, cache: string, age: number): void {
  const draft = `${cache}.${process.pid}.cache`;
  try {
    // This fails in an install that is read-only, before any time is spent on the bytecode.
    const file = fs.openSync(draft, "wx", 0o644);
    try {
      const ending = Buffer.alloc(AGE_BYTES);
      ending.writeUInt32LE(age);
      for (const part of [script.createCachedData(), ending]) fs.writeFileSync(file, part);
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(draft, cache);
  } catch {
    ignoringErrors(() => fs.unlinkSync(draft));
  }
}
