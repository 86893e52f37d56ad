import { codesStayEnabled, eachNew, levelsNotLowered, neverOn, staysOn } from "../checks/rules.ts";
import { scopeNotNarrowed } from "../checks/scope.ts";
import type { Tool } from "./tool.ts";

export const tsc: Tool = {
  role: "types",
  language: "javascript",
  valueFlags: "-p --project --outDir --target --module --lib",
  aliases: { "-p": "project", "-h": "help", "-v": "version" },
  configs: ["tsconfig.json"],
  configFlag: "project",
  section: "compilerOptions",
  rules: [
    neverOn("help version init showConfig listFilesOnly noCheck"),
    staysOn("strict* noImplicitAny noImplicitThis alwaysStrict useUnknownInCatchVariables", "strict"),
    staysOn("checkJs noImplicitReturns noImplicitOverride noUnused* noUnchecked* noFallthrough* exactOptional*"),
    scopeNotNarrowed({ exclude: "exclude", include: "include files", targets: true }),
  ],
};

export const mypy: Tool = {
  role: "types",
  language: "python",
  valueFlags: "-p -m --exclude --config-file --disable-error-code",
  configs: ["mypy.ini", ".mypy.ini#mypy", "pyproject.toml#tool.mypy", "setup.cfg#mypy"],
  configFlag: "config-file",
  section: "mypy",
  rules: [
    neverOn("help version ignore_errors"),
    staysOn("strict* disallow_* check_untyped_defs warn_return_any warn_unused_ignores warn_redundant_casts", "strict"),
    staysOn("warn_unreachable"),
    codesStayEnabled({ ignore: "disable_error_code" }),
    scopeNotNarrowed({ exclude: "exclude", include: "files", targets: true }),
  ],
};

export const pyright: Tool = {
  role: "types",
  language: "python",
  valueFlags: "-p --project",
  aliases: { "-p": "project" },
  configs: ["pyrightconfig.json", "pyproject.toml#tool.pyright"],
  configFlag: "project",
  rules: [
    neverOn("help version"),
    levelsNotLowered("report*"),
    eachNew(
      "typeCheckingMode",
      ({ name, value, was }) => (value === "off" || was.includes("strict")) && `has ${name} turned down`,
    ),
    scopeNotNarrowed({ exclude: "exclude ignore", include: "include", targets: true }),
  ],
};
