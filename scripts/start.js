// `npm start -- ARGS` is `ralph ARGS`, in the folder where it was typed. With no arguments it is the demo.
import "./setup.js";

process.chdir(process.env.INIT_CWD ?? ".");
if (process.argv.length === 2) process.argv.push("demo");
// npm's settings and tools are this checkout's, and would mislead the npm that a project's checks run.
for (const name of Object.keys(process.env)) {
  if (/^npm_(?:config_(?:local_)?prefix|config_loglevel|package_|lifecycle_)/.test(name)) delete process.env[name];
}
process.env.PATH = process.env.PATH?.replace(/^(?:[^:]*(?:node_modules\/\.bin|node-gyp-bin):)+/, "");
await import("../dist/ralph.js");
