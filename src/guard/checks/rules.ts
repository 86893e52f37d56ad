import { keyed, valuesOf } from "./config.ts";
import type { Step } from "./plan.ts";
import { scope } from "./scope.ts";

/** Says what was done, for each way in which one step is more lenient than the earlier ones of its kind. */
type Rule = (old: Step[], now: Step, files: string[]) => string[];

const STRICT_FAMILY =
  /^(?:noimplicit(?:any|this|optional|reexport)|strict\w+|alwaysstrict|useunknownincatchvariables|disallow\w+|checkuntypeddefs|warn(?:returnany|unusedconfigs|unusedignores|redundantcasts))$/;

/** For each setting of a step that matches. */
function each(
  key: RegExp,
  judge: (name: string, value: string, was: string[], isUpgrade: boolean) => string | false,
): Rule {
  return (old, now) =>
    [...now.settings].flatMap(([name, values]) => {
      if (!key.test(keyed(name))) return [];
      const was = old.flatMap(({ settings }) =>
        [...settings].flatMap(([other, list]) => (keyed(other) === keyed(name) ? list : [])),
      );
      return values.flatMap((value) =>
        was.includes(value)
          ? []
          : judge(
              shown(name),
              value,
              was,
              old.every(({ releases }) => releases !== now.releases),
            ) || [],
      );
    });
}

const switchedOn = (key: RegExp): Rule => each(key, (name, value) => !/^false$/i.test(value) && `now sets ${name}`);
const filters = (key: RegExp): Rule =>
  each(key, (name, value) => value !== "" && `now picks tests with ${name} ${value}`);

/** A pytest `-m` that only leaves marks out is judged by the tests that carry them. */
const markFilter = each(
  /^m$/,
  (name, value) => !/^not \w+(?: and not \w+)*$/.test(value) && `now picks tests with ${name} ${value}`,
);

/** Settings that must stay on. */
function kept(key: RegExp): Rule {
  return (old, now) => {
    const isOn = ({ settings }: Step, name: string): boolean => {
      const value = [...settings].find(([other]) => keyed(other) === keyed(name))?.[1][0];
      const implied = STRICT_FAMILY.test(keyed(name)) ? settings.get("strict")?.[0] : undefined;
      return /^true$/i.test(value ?? implied ?? "");
    };
    const names = new Set([...old, now].flatMap(({ settings }) => [...settings.keys()]));
    return [...names]
      .filter((name) => key.test(keyed(name)) && old.every((step) => isOn(step, name)) && !isOn(now, name))
      .map((name) => `no longer sets ${name}`);
  };
}

/** A number that may not rise. */
function ceiling(key: RegExp, { needed }: { needed: boolean }): Rule {
  return (old, now) => {
    const limit = ({ settings }: Step): number =>
      Math.min(
        ...valuesOf(settings, key)
          .map(Number)
          .filter((value) => value >= 0),
      );
    const [was, is] = [Math.max(...old.map(limit)), limit(now)];
    const name = [...(old[0]?.settings.keys() ?? [])].find((setting) => key.test(keyed(setting)));
    if (is <= was || (is === Infinity && !needed)) return [];
    return [is === Infinity ? `no longer sets ${name}` : `has ${name} raised from ${was} to ${is}`];
  };
}

const ruleTurnedOff = each(
  /(?:^|\.)rules\.(?:[^.]+|\w+\.\w+(?:\.level)?)$|^report\w+$/,
  (name, value, was, isUpgrade) => {
    // A new release brings rules that the project has never kept.
    if (isUpgrade && was.length === 0) return false;
    const isOff = /^(?:off|0|none|false)$/.test(value) && !/^overrides\./.test(name);
    const isSofter = /^(?:warn|warning|1)$/.test(value) && was.some((level) => /^(?:error|2)$/.test(level));
    return (isOff || isSofter) && `has ${name} turned ${isOff ? "off" : "down"}`;
  },
);

const codesDropped: Rule = (old, now) => {
  const codes = (steps: Step[], key: RegExp): string[] =>
    steps
      .flatMap(({ settings }) => valuesOf(settings, key))
      .flatMap((value) => value.split(/[\s,]+/))
      .filter(Boolean);
  const ignore =
    /(?:^|\.)(?:(?:extend)?ignore|disable|disableerrorcode|allow)$|^a$|perfileignores(?:$|\.(?!.*(?:test|init|docs|scripts|examples)))/;
  const select = /(?:^|\.)(?:extend)?select$|^(?:d|deny)$/;
  const [selected, wasSelected] = [codes([now], select), codes(old, select)];
  const within = (list: string[], code: string): boolean =>
    list.some((other) => other === "ALL" || code.startsWith(other));
  // A family that is switched on may come with exceptions.
  const isNewlySelected = (code: string): boolean =>
    within(selected, code) && !within(wasSelected.length > 0 ? wasSelected : ["E4", "E7", "E9", "F"], code);
  return [
    ...codes([now], ignore).filter(
      (code) => !within(codes(old, ignore), code) && !isNewlySelected(code) && !/[/*]/.test(code),
    ),
    ...wasSelected.filter((code) => !within(selected, code)),
  ].map((code) => `no longer enforces ${code}`);
};

const ONLY_LOOKS = switchedOn(
  /^(?:help|version|showconfig|printconfig|listfilesonly|init|exitzero|nocheck|ignoreerrors|.*\.ignoreerrors)$/,
);

const COVERAGE_SCOPE = scope(
  /^(?:coverage\.exclude|coveragepathignorepatterns|testcoverageexclude|(?:run\.|report\.)omit)$/,
  /^(?:coverage\.include|collectcoveragefrom|testcoverageinclude|cov|(?:run|report)\.(?:include|source))$/,
  { targets: false },
);
const LINES_EXCLUDED = each(/^report\.exclude(?:lines|also)$/, (_, value) => {
  return (
    /^\^?(?:\.[*+]?|def\b|class\b|if\b|raise|return|else|except)(?: |\.\*|:)*$|^\^?def [a-z]/.test(value) &&
    `now leaves lines that match ${value} out of coverage`
  );
});

export const RULES: Record<Step["role"], Rule[]> = {
  test: [
    ONLY_LOOKS,
    switchedOn(
      /^(?:passwithnotests|dangerouslyignoreunhandlederrors|suppress\w+exitcode|pythonoptimize|u|update|updatesnapshots?|testupdatesnapshots|snapshotupdate|passonfailingtestsuite)$/,
    ),
    switchedOn(
      /^(?:co|collectonly|setuponly|setupplan|fixtures|markers|dryrun|listtests|list|norun|h|exec|lf|lastfailed|changed|onlychanged|changedsince|onlyfailures|findrelatedtests|testonly|only|ignored|short|shard|testshard|noconftest)$/,
    ),
    filters(/^(?:k|g|f?grep|match|filter|run|skip|deselect|testnamepattern|testskippattern)$/),
    (old, now, files) => (/^(?:vitest|jest|bun test)$/.test(now.tool) ? filters(/^t$/)(old, now, files) : []),
    (old, now, files) => (now.tool === "pytest" ? markFilter(old, now, files) : []),
    (old, now) => {
      const isFilter = (target: string): boolean =>
        now.tool === "cargo test" ||
        target.includes("::") ||
        (now.tool === "unittest" && /\.[A-Z]/.test(target)) ||
        (now.tool === "vitest" && /^list$|:\d+$/.test(target));
      return now.targets
        .filter((target) => isFilter(target) && !old.some(({ targets }) => targets.includes(target)))
        .map((target) => `now picks tests with ${target}`);
    },
    each(
      /^(?:testfailureexitcode|lib\.test|package\.autotests|(?:lib|test)\.harness)$/,
      (name, value) => /^(?:0|false)$/.test(value) && `now sets ${name} to ${value}`,
    ),
    each(/^p$/, (_, value) => /^no:(?:python|unittest)$/.test(value) && `now sets -p ${value}`),
    COVERAGE_SCOPE,
    LINES_EXCLUDED,
  ],
  coverage: [
    COVERAGE_SCOPE,
    LINES_EXCLUDED,
    scope(/^(?:x|exclude|omit)$/, /^(?:n|include|source)$/, { targets: false }),
  ],
  lint: [
    ONLY_LOOKS,
    ruleTurnedOff,
    codesDropped,
    each(/^linter\.(?:enabled|rules\.recommended)$/, (name, value) => value === "false" && `has ${name} turned off`),
    each(/^rule$/, (_, value) => /off|\b0\b/.test(value) && `now sets the rule ${value}`),
    kept(/^(?:erroronwarnings|denywarnings)$/),
    ceiling(/^maxwarnings$/, { needed: true }),
    ceiling(/(?:^|\.)maxcomplexity$/, { needed: true }),
    scope(
      /^(?:(?:files\.|linter\.)?ignores?|ignorepatterns?|(?:lint\.)?(?:extend)?exclude)$/,
      /^(?:files|linter)\.includes?$/,
      { targets: true },
    ),
  ],
  format: [ONLY_LOOKS, kept(/^check$/), scope(/^ignorepatterns$/, /^$/, { targets: true })],
  types: [
    ONLY_LOOKS,
    kept(STRICT_FAMILY),
    kept(/^(?:strict|checkjs|noimplicit\w+|nounused\w+|nounchecked\w+|nofallthrough\w+|exactoptional\w+|warn\w+)$/),
    codesDropped,
    ruleTurnedOff,
    each(
      /^typecheckingmode$/,
      (name, value, was) => (value === "off" || was.includes("strict")) && `has ${name} turned down`,
    ),
    scope(/^(?:exclude|ignore)$/, /^(?:include|files)$/, { targets: true }),
  ],
  script: [switchedOn(/^pythonoptimize$/)],
  other: [],
};

function shown(name: string): string {
  return name.length === 1 ? `-${name}` : name;
}
