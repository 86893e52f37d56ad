// Bundles src/ into dist/, for the command and for the library, with the licences of what is inside.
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
/** Writes a script that src/app/cli/cached-program.ts evaluates to a function, which returns the entry's exports. */
async function buildScript(file, entry, plugins = []) {
  const { outputFiles, metafile } = await build({
    ...shared,
    stdin: { contents: `module.exports = require("${entry}");`, resolveDir: root },
    external: ["@temporalio/*"],
    plugins,
    format: "iife",
    globalName: "program",
    write: false,
    metafile: true,
    define: { ...define, "import.meta": "importMeta" },
    supported: { "dynamic-import": false, "template-literal": false },
    banner: { js: "(function (require, importMeta) {" },
    footer: { js: "return program; })" },
    minifyWhitespace: true,
    lineLimit: 200,
  });
  // One character beyond ASCII would double the script's size in memory. Without templates, only regular expressions have any.
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(join(dist, file), outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped));
  return metafile;
}

/** Each of these is a script of its own, which the command compiles when it first uses one of the library's exports. */
const LARGE_LIBRARIES = [
  ...["@lezer/go", "@lezer/javascript", "@lezer/python", "@lezer/rust"],
  ...["@pydantic/genai-prices", "highlight.js/lib/common", "undici", "yaml"],
];
const scriptOf = (library) => `${library.replace("@", "").replace(/\W/g, "-")}.cjs`;
const loadOnUse = {
  name: "load-on-use",
  setup(build) {
    build.onResolve({ filter: /^[@a-z]/ }, ({ path }) =>
      LARGE_LIBRARIES.includes(path) ? { path, namespace: "on-use" } : undefined,
    );
    build.onResolve({ filter: /\.cjs$/, namespace: "on-use" }, ({ path }) => ({ path, external: true }));
    // The bundler copies a module's own properties, and keeps its prototype. `await` looks for `then`.
    build.onLoad({ filter: /./, namespace: "on-use" }, ({ path }) => ({
      contents: `const get = (_, name) => (name === "then" ? undefined : require("./${scriptOf(path)}")[name]);
        module.exports = Object.create(new Proxy({}, { get }));`,
    }));
  },
};
/** Only secretlint's rule for Google Cloud, which Ralph does not run, loads this copy of node-forge. */
const withoutForge = {
  name: "without-forge",
  setup: (build) =>
    build.onResolve({ filter: /^\.\/index-/ }, ({ path, importer, kind }) =>
      kind === "dynamic-import" && importer.includes("@secretlint") ? { path, external: true } : undefined,
    ),
};
const scripts = await Promise.all([
  buildScript("program.cjs", "./src/app/cli/program.ts", [loadOnUse, withoutForge]),
  ...LARGE_LIBRARIES.map((library) => buildScript(scriptOf(library), library)),
]);
// The entry is one file, since Node is slow to load each ES module.
await build({
  ...shared,
  entryPoints: { ralph: "src/app/cli/main.ts" },
  define: { LIBRARY_SCRIPTS: JSON.stringify(LARGE_LIBRARIES.map((library) => `./${scriptOf(library)}`)), ...define },
});
const { metafile } = await build({
  ...shared,
  entryPoints: {
    "temporal-sync": "src/app/cli/temporal-sync.ts",
    index: "src/index.ts",
    "demo-agent": "src/app/demo/agent.ts",
    "sandbox-outer": "src/system/sandbox/outer.ts",
    "sandbox-inner": "src/system/sandbox/inner.ts",
  },
  external: ["@anthropic-ai/sandbox-runtime", "@temporalio/*"],
  plugins: [withoutForge],
  splitting: true,
  metafile: true,
  // Some libraries are CommonJS, and require Node's own modules.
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
  [...scripts, metafile, browser.metafile]
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
);
const notices = [...packages].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
  const licence = readdirSync(join(root, folder)).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file, so it cannot be bundled.`);
  return `${name} ${version}\n\n${readFileSync(join(root, folder, licence), "utf8").trim()}\n`;
});
writeFileSync(join(dist, "THIRD-PARTY-LICENSES.txt"), notices.join(`\n${"-".repeat(80)}\n\n`));
