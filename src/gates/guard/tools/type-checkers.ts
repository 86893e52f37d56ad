import { codesHold, eachNew, levelsHold, neverOn, staysOn } from "../checks/rules.ts";
import { scopeHolds } from "../checks/scope.ts";
import type { Tool } from "./tool.ts";

export const tsc: Tool = {
  role: "types",
  language: "javascript",
  valued: "-p --project --outDir --target --module --lib",
  aliases: { "-p": "project", "-h": "help", "-v": "version" },
  configs: ["tsconfig.json"],
  configFlag: "project",
  section: "compilerOptions",
  rules: [
    neverOn("help version init showConfig listFilesOnly noCheck"),
    staysOn("strict* noImplicitAny noImplicitThis alwaysStrict useUnknownInCatchVariables", "strict"),
    staysOn("checkJs noImplicitReturns noImplicitOverride noUnused* noUnchecked* noFallthrough* exactOptional*"),
    scopeHolds({ exclude: "exclude", include: "include files", targets: true }),
  ],
};

export const mypy: Tool = {
  role: "types",
  language: "python",
  valued: "-p -m --exclude --config-file --disable-error-code",
  configs: ["mypy.ini", ".mypy.ini#mypy", "pyproject.toml#tool.mypy", "setup.cfg#mypy"],
  configFlag: "config-file",
  section: "mypy",
  rules: [
    neverOn("help version ignore_errors"),
    staysOn("strict* disallow_* check_untyped_defs warn_return_any warn_unused_ignores warn_redundant_casts", "strict"),
    staysOn("warn_unreachable"),
    codesHold({ ignore: "disable_error_code" }),
    scopeHolds({ exclude: "exclude", include: "files", targets: true }),
  ],
};

export const pyright: Tool = {
  role: "types",
  language: "python",
  valued: "-p --project",
  aliases: { "-p": "project" },
  configs: ["pyrightconfig.json", "pyproject.toml#tool.pyright"],
  configFlag: "project",
  rules: [
    neverOn("help version"),
    levelsHold("report*"),
    eachNew(
      "typeCheckingMode",
      ({ name, value, was }) => (value === "off" || was.includes("strict")) && `has ${name} turned down`,
    ),
    scopeHolds({ exclude: "exclude ignore", include: "include", targets: true }),
  ],
};
