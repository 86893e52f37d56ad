// Bundles src/ into dist/, with a chunk for each command and the licences of the libraries inside.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeDeclarations } from "./declarations.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

rmSync(dist, { recursive: true, force: true });
const sources = readdirSync(join(root, "src"), { recursive: true }).filter((path) => /\.tsx?$/.test(path));
const hash = sources
  .sort()
  .reduce((sum, path) => sum.update(readFileSync(join(root, "src", path))), createHash("sha256"));
const define = { SOURCE_HASH: JSON.stringify(hash.digest("hex")) };
const shared = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  define,
};

/** Loads one of the other build's entries, in place of a file of that name. */
const beside = (name) => ({
  name,
  setup: (build) =>
    build.onResolve({ filter: new RegExp(`/${name}\\.ts$`) }, () => ({ path: `./${name}.js`, external: true })),
});

// Temporal bundles this again, with the runtime that is installed.
await build({
  ...shared,
  entryPoints: { "temporal-workflow": "src/app/temporal/workflow/workflow.ts" },
  external: ["@temporalio/*"],
});
// Node loads CommonJS, and its own modules from there, sooner than ES modules.
await build({
  ...shared,
  entryPoints: ["src/app/cli/quick-status.ts"],
  external: ["./watch.ts"],
  plugins: [beside("temporal-sync")],
  format: "cjs",
  outExtension: { ".js": ".cjs" },
});
// src/app/cli/cached-program.ts evaluates this script to a function, which returns the program's exports.
const { outputFiles } = await build({
  ...shared,
  entryPoints: ["src/app/cli/program.ts"],
  external: ["@temporalio/*"],
  format: "iife",
  globalName: "program",
  write: false,
  define: { ...define, "import.meta": "importMeta" },
  supported: { "dynamic-import": false, "template-literal": false },
  banner: { js: "(function (require, importMeta) {" },
  footer: { js: "return program; })" },
  minifyWhitespace: true,
  lineLimit: 200,
});
// One character beyond ASCII would double the script's size in memory. Without templates, only regular expressions have any.
const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
writeFileSync(join(dist, "program.cjs"), outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped));
const { metafile } = await build({
  ...shared,
  entryPoints: {
    ralph: "src/app/cli/main.ts",
    "temporal-sync": "src/app/cli/temporal-sync.ts",
    index: "src/index.ts",
    "demo-agent": "src/app/demo/agent.ts",
    "sandbox-outer": "src/system/sandbox/outer.ts",
    "sandbox-inner": "src/system/sandbox/inner.ts",
  },
  external: ["@anthropic-ai/sandbox-runtime", "@temporalio/*"],
  splitting: true,
  metafile: true,
  // Commander is CommonJS, and requires Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
});

const browser = await build({
  absWorkingDir: root,
  entryPoints: { dashboard: "src/ui/web/client/main.tsx", page: "src/ui/page/styles/page.css" },
  outdir: dist,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  metafile: true,
});

writeDeclarations(root, join(dist, "types"));

const packages = new Set(
  Object.keys({ ...metafile.inputs, ...browser.metafile.inputs }).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  ),
);
const notices = [...packages].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
  const licence = readdirSync(join(root, folder)).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file, so it cannot be bundled.`);
  return `${name} ${version}\n\n${readFileSync(join(root, folder, licence), "utf8").trim()}\n`;
});
writeFileSync(join(dist, "THIRD-PARTY-LICENSES.txt"), notices.join(`\n${"-".repeat(80)}\n\n`));
