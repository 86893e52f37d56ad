import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const IMPORT = /(?<=\bfrom "|\bimport\(?\s?")[^"]+(?=")/g;

/** Writes the declarations that the library's entry reaches. A user has none of the bundled libraries' types. */
export function writeDeclarations(root, destination) {
  const all = mkdtempSync(join(tmpdir(), "ralph-types-"));
  try {
    const flags = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck", "--rootDir", "src"];
    execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags, "--outDir", all], {
      cwd: root,
      stdio: ["ignore", 2, 2],
    });
    const reached = new Set(["index.d.ts"]);
    for (const file of reached) {
      const text = readFileSync(join(all, file), "utf8").replace(IMPORT, (name) => {
        if (name.startsWith("node:")) return name;
        if (!name.startsWith(".")) throw new Error(`The library's types reach ${name}, through ${file}.`);
        reached.add(join(dirname(file), name.replace(/\.ts$/, ".d.ts")));
        return name.replace(/\.ts$/, ".js");
      });
      mkdirSync(dirname(join(destination, file)), { recursive: true });
      writeFileSync(join(destination, file), text);
    }
  } finally {
    rmSync(all, { recursive: true, force: true });
  }
}
