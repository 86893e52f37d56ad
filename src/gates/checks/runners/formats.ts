// Each row describes the console output of one test runner.
import type { OutputFormat } from "./format-reader.ts";

/** Maven and Gradle name their passing tests only in JUnit reports. This summary serves where those are not found. */
const surefire: OutputFormat = {
  summary: {
    line: /^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$/,
    total: /run: (\d+)/g,
    failed: /(?:Failures|Errors): (\d+)/g,
    skipped: /Skipped: (\d+)/g,
  },
};

const phpunit: OutputFormat = {
  summary: {
    line: /^OK \(\d+ tests?, \d+ assertions?\)$|^Tests: \d+, Assertions: \d+.*\.$|^No tests executed!$/,
    total: /(?:^OK \(|^Tests: )(\d+)/g,
    failed: /(?:Failures|Errors): (\d+)/g,
    skipped: /(?:Skipped|Incomplete): (\d+)/g,
  },
};

/** `php artisan test` prints in the same way. */
const pest: OutputFormat = {
  summary: {
    line: /^ {2}Tests: +\d+ [a-z]+(?:, \d+ [a-z]+)*(?: \(\d+ assertions?\))?$/,
    passed: /(\d+) (?:passed|risky|deprecated|warning|notice)/g,
    failed: /(\d+) failed/g,
    skipped: /(\d+) (?:skipped|incomplete|todo|pending)/g,
  },
};

/** Minitest numbers the tests of a spec by their order, so the title leaves that number out. */
const MINITEST_NAME = String.raw`(?<suite>\S.*?)#(?:test_\d{4}_|(?=test_))(?<title>.+?)`;
const minitest: OutputFormat = {
  tests: [
    // What a test prints stands between its name and its mark. If it fails, a later line says so.
    { line: new RegExp(String.raw`^${MINITEST_NAME} =(?: [\d.]+ s = (?:(?<failed>[FE])|(?<skipped>S))| .*)?$`) },
    { line: new RegExp(String.raw`^${MINITEST_NAME}(?: \[.+:\d+\])?(?<failed>:)$`), after: /(?:Failure|Error):$/ },
  ],
  summary: {
    line: /^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, /,
    total: /^(\d+)/g,
    failed: /(\d+) (?:failures|errors)/g,
    skipped: /(\d+) (?:skips|pendings|omissions)/g,
  },
};

const exunit: OutputFormat = {
  suite: /^(?<suite>[A-Z][\w.]*) \[\S+\.exs\]$/,
  tests: [
    // With `--trace`, a line names each test twice, and looks the same whether it passes or fails.
    { line: /^(?= {2}\* ).* \* [a-z]+ (?<title>.+) \((?:[\d.]+ms|(?<skipped>skipped|excluded))\) \[L#\d+\]$/ },
    { line: /^ +\d+\) (?<failed>test|doctest|property) (?<title>.+) \((?<suite>[A-Z][\w.]*)\)$/ },
  ],
  unloaded: /^== Compilation error in file (\S+_test\.exs) ==$/,
  summary: {
    line: /^(?:\d+ (?:doctests?|propert(?:y|ies)|features?|tests?), )+\d+ failures?(?:, \d+ \w+)*(?: \(\d+ excluded\))?$/,
    total: /(\d+) (?:doctest|propert|feature|test)/g,
    failed: /(\d+) (?:failure|invalid)/g,
    skipped: /, (\d+) (?:skipped|excluded)/g,
  },
};

/** The steps of a test are indented, and are left out, as the summary leaves them out. */
const deno: OutputFormat = {
  suite: /^running \d+ tests? from (?<suite>\S.*)$/,
  tests: [{ line: /^(?<title>\S.*) \.\.\. (?:ok|(?<failed>FAILED)|(?<skipped>ignored))(?: \(.+\))? \(\d\w*s\)$/ }],
  unloaded: /^Uncaught error from (.+) FAILED$/,
  summary: {
    line: /^(?:ok|FAILED) \| \d+ passed\b/,
    passed: /(\d+) passed/g,
    failed: /\| (\d+) failed/g,
    skipped: /\| (\d+) ignored/g,
  },
};

const bun: OutputFormat = {
  starts: /^bun test v\d/,
  suite: /^(?:::group::)?(?<suite>\S.*\.[cm]?[jt]sx?):$/,
  recap: /^\d+ tests? (?:failed|skipped|todo):$/,
  tests: [{ line: /^\((?:pass|(?<failed>fail)|(?<skipped>skip|todo))\) (?<title>.+?)(?: \[[\d.]+m?s\])?$/ }],
  unloaded: /^# Unhandled error between tests$/,
  summary: {
    line: /^ +\d+ (?:pass|fail|skip|todo)$/,
    passed: /(\d+) pass/g,
    failed: /(\d+) fail/g,
    skipped: /(\d+) (?:skip|todo)/g,
  },
};

/** CTest's summary counts a skipped test as passed, so its lines are counted instead. */
const ctest: OutputFormat = {
  tests: [
    {
      line: /^ *\d+\/\d+ Test +#\d+: (?<title>.+?) \.+(?: +Passed|(?<skipped>\*{3}(?:Skipped|Not Run \(Disabled\)))|(?<failed>[^.]*\*{3}.+?)) +[\d.]+ sec$/,
    },
  ],
};

const DOTNET_NAME = String.raw`(?:(?<suite>[\w.+]+)\.)?(?<title>\S.*?)`;
const vstest: OutputFormat = {
  starts: /^Test run for .+\.dll ?\(/,
  tests: [
    {
      line: new RegExp(
        String.raw`^ {2}(?:(?:Passed|(?<failed>Failed))(?= .*s\]$)|(?<skipped>Skipped)) ${DOTNET_NAME}(?: \[[<\d][^\]]*\])?$`,
      ),
    },
  ],
  summary: {
    line: /^(?:Passed|Failed|Skipped)! +- Failed: |^ +(?:Passed|Failed|Skipped): \d+$/,
    passed: /Passed: +(\d+)/g,
    failed: /Failed: +(\d+)/g,
    skipped: /Skipped: +(\d+)/g,
  },
};

/** This is Microsoft.Testing.Platform, which newer .NET projects use in place of VSTest. */
const testingPlatform: OutputFormat = {
  starts: /^Running tests from .+\.dll |^Test run summary: /,
  tests: [
    { line: new RegExp(String.raw`^(?:passed|(?<failed>failed)|(?<skipped>skipped)) ${DOTNET_NAME} \(\d[\w ]*s\)$`) },
  ],
  summary: {
    line: /^ {2}(?:succeeded|failed|skipped): \d+$/,
    passed: /succeeded: (\d+)/g,
    failed: /failed: (\d+)/g,
    skipped: /skipped: (\d+)/g,
  },
};

/** XCTest prints a summary for each level of its suites, so its lines are counted instead. */
const xctest: OutputFormat = {
  tests: [
    {
      line: /^Test Case '(?:-\[)?(?<suite>[\w.]+)[. ](?<title>\w+)\]?' (?:passed|(?<failed>failed)|(?<skipped>skipped)) \(/,
    },
  ],
};

const swiftTesting: OutputFormat = {
  tests: [
    {
      line: /^\S{1,2} +Test (?!run )"?(?<title>.+?)"?(?: with \d+ test cases?)? (?:(?:passed|(?<failed>failed)) after [\d.]+ seconds|(?<skipped>skipped)[.:])/,
    },
  ],
};

export const FORMATS = [
  ...[surefire, phpunit, pest, minitest, exunit, deno, bun],
  ...[ctest, vstest, testingPlatform, xctest, swiftTesting],
];
