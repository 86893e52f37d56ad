import { type CheckResult, redTests, total } from "../../core/checks.ts";
import { WITHIN } from "./tally.ts";

const COMMENT = /^[ \t]*(?:(?:\/\/|#).*|\/\*[\s\S]*?\*\/)/gm;

/** A test file at the accepted state and now. Null if it was not there, or cannot be told from another. */
export type ReadVersions = (file: string) => Promise<{ before: string; now: string } | null>;

/**
 * What fails now and must have passed before, where the runner did not name it then: the test was in its file, the file
 * ran, and the test neither failed nor was skipped. In doubt, a test is taken for a new one.
 */
export async function inferBroken(before: CheckResult, now: CheckResult, read: ReadVersions): Promise<string[]> {
  const [was, is] = [before.counts, now.counts];
  if (!was || before.timedOut || now.timedOut) return [];
  const known = new Set([...before.tests.passed, ...redTests(before)]);
  const lostPasses = (is?.passed ?? 0) < was.passed;
  const broken: string[] = [];

  for (const file of now.tests.unloaded ?? []) {
    if (!lostPasses || known.has(file)) continue;
    const versions = await read(file);
    if (versions && versions.before === versions.now) broken.push(file);
  }
  if (!is || before.tests.passed.length >= was.passed) return broken;

  const grew = total(is) > total(was);
  // Where the output names no files, only the counts can show that the last run got as far as this one.
  const reachedAll = !before.tests.unloaded && (!grew || lostPasses);
  const ran = new Set(before.tests.ran);
  const stillRed = new Set(now.tests.failed);
  // A red test that has moved to another suite has a new name.
  const wereRed = new Set(before.tests.failed.filter((name) => !stillRed.has(name)).map(withoutSuites));
  const tests: string[] = [];
  for (const name of now.tests.failed) {
    const [file = "", ...titles] = partsOf(name);
    if (known.has(name) || wereRed.has(withoutSuites(name)) || titles.length === 0 || !(ran.has(file) || reachedAll))
      continue;
    const versions = await read(file);
    if (!versions) continue;
    const isSpeltOut = titles.every((title) => declarations(title, versions.now) !== "");
    const existed = isSpeltOut
      ? titles.every((title) => declarations(title, versions.before) === declarations(title, versions.now))
      : versions.before === versions.now && !grew;
    if (existed) tests.push(name);
  }
  const unskipped = was.skipped - is.skipped;
  return tests.length > unskipped ? [...broken, ...tests] : broken;
}

function partsOf(name: string): string[] {
  return name.split(/^\S+\.py::/.test(name) ? "::" : WITHIN);
}

function withoutSuites(name: string): string {
  const parts = partsOf(name);
  return [parts[0], parts.at(-1)].join(WITHIN);
}

/** Each place that declares a test or a suite of this title, up to the title's end. So `.skip` is part of it. */
function declarations(title: string, source: string): string {
  const literal = title.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const declaration = new RegExp(`[\\w.]*\\(\\s*(["'\`])${literal}\\1|\\b(?:def|class) ${literal}\\b`, "g");
  return [...source.replace(COMMENT, "").matchAll(declaration)]
    .map(([text]) => text.replace(/["'`\s]/g, ""))
    .join("\n");
}
