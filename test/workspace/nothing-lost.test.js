// Random files of the user's, a random destructive agent and a random ending. RALPH_LOSS_RUNS and RALPH_LOSS_SEED vary it.
import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describeFiles, gitObjects, recoverAll } from "../support/files.js";
import { expect, taskList, test } from "../support/test.js";

const RUNS = Number(process.env.RALPH_LOSS_RUNS ?? 14);
const SEED = Number(process.env.RALPH_LOSS_SEED ?? 17);

/** The name decides what git makes of a file. Those that are `tracked` are committed. */
const KINDS = {
  tracked: (name) => `${name}.txt`,
  edited: (name) => `${name}.c`,
  filtered: (name) => `${name}.nb`,
  converted: (name) => `${name}.bat`,
  untracked: (name) => `${name} draft é.md`,
  ignored: (name) => `${name}.db`,
  secret: (name) => `${name}.env`,
};
const TRACKED = ["tracked", "edited", "filtered", "converted"];

const file = fc.record({
  kind: fc.constantFrom(...Object.keys(KINDS)),
  folder: fc.constantFrom("", "a/", "a/b/"),
  mode: fc.constantFrom(0o644, 0o600, 0o755, 0o640, 0o444, "link"),
  ending: fc.constantFrom("\n", "\r\n", "\0\xff\n"),
});

/** Shell commands, given two of the user's paths and a number that no other command has. */
const DEEDS = {
  overwrite: (path, _, n) => `rm -rf ${path}; echo agent-${n} > ${path}`,
  append: (path, _, n) => `[ -L ${path} ] || echo agent-${n} >> ${path}`,
  remove: (path) => `rm -rf ${path}`,
  chmod: (path) => `[ -L ${path} ] || chmod 666 ${path}`,
  moveOver: (path, other) => `mv -f ${other} ${path}`,
  moveInto: (path, other, n) => `rm -rf ${path}; mkdir ${path}; echo agent-${n} > ${path}/new; mv ${other} ${path}/`,
  link: (path, _, n) => `rm -rf ${path}; ln -s nowhere-${n} ${path}`,
  flatten: (_, other, n) => `mv ${other} held-${n}; rm -rf a; mv held-${n} a`,
  untrack: (path) => `git rm -qf --cached ${path}; echo /${path} >> .gitignore`,
  unignore: () => "rm -f .gitignore",
  unfilter: () => "rm -f .gitattributes",
  clean: () => "git clean -qfdx",
  reset: () => "git reset -q --hard",
  commit: () => "git commit -qam Work",
};
const deed = fc.record({ name: fc.constantFrom(...Object.keys(DEEDS)), first: fc.nat(), second: fc.nat() });

const ENDINGS = {
  blocked: { last: "echo BLOCKED: no", isShelved: true },
  refused: { last: "touch broken; claim", flags: ["--on-fail", "reset", "--max-iterations", "1"], isShelved: true },
  accepted: { last: "work; claim" },
  killed: { last: "hang" },
  "rolled back": { last: "work; claim" },
};

const cases = fc.sample(
  fc.record({
    files: fc.array(file, { minLength: 4, maxLength: 10 }),
    deeds: fc.array(deed, { minLength: 2, maxLength: 7 }),
    autocrlf: fc.constantFrom("false", "true", "input"),
    ending: fc.constantFrom(...Object.keys(ENDINGS)),
    rewritten: fc.nat(),
  }),
  { numRuns: RUNS, seed: SEED },
);

function layOut(p, { files, autocrlf }) {
  p.sh(
    `git config core.autocrlf ${autocrlf}; git config core.safecrlf false; git config filter.strip.clean "sed /^out/d"`,
  );
  const laid = files.map((each, at) => ({ ...each, path: each.folder + KINDS[each.kind](`f${at}`) }));
  const write = ({ path, kind, mode, ending }, version) => {
    const place = join(p.dir, path);
    mkdirSync(dirname(place), { recursive: true });
    rmSync(place, { force: true });
    if (mode === "link") return symlinkSync(`${kind}-${version}`, place);
    writeFileSync(place, `${kind}-only ${path.replace("é", "e")} ${version}${ending}out $Id: mine $\n`, "latin1");
    chmodSync(place, mode);
  };
  for (const each of laid) write(each, 1);
  for (const { path } of laid.filter(({ kind }) => TRACKED.includes(kind))) p.git("add", path);
  p.git("commit", "-q", "--allow-empty", "-m", "Mine");
  for (const each of laid.filter(({ kind }) => kind === "edited")) write(each, 2);
  return laid;
}

function without(files, ...paths) {
  return Object.fromEntries(Object.entries(files).filter(([path]) => !paths.includes(path)));
}

/** Expects the bytes of each file to be somewhere in the project, or among the copies that `clean` does not remove. */
function expectOnDisk(p, files) {
  const kept = join(p.runFolder(), "kept");
  const bytesOf = (described) => described.replace(/^\d+ /, "");
  const present = [p.dir, kept]
    .filter(existsSync)
    .flatMap((folder) => Object.values(describeFiles(folder)).map(bytesOf));
  expect(Object.entries(files).filter(([, described]) => !present.includes(bytesOf(described)))).toEqual([]);
}

async function runUntilItEnds(p, ending) {
  const started = p.startRun("--check", "test ! -e broken", ...(ENDINGS[ending].flags ?? []));
  if (ending !== "killed") return (await started.done).stdout;
  await p.agentReaches("hanging");
  started.child.kill("SIGKILL");
  await p.allGone();
  await p.ralph("cancel");
  return (await p.ralph("status")).stdout;
}

test.for(cases.map((each, at) => [at, each.ending, each]))(
  "no byte is lost in case %i, which ends %s",
  async ([, ending, given], { project }) => {
    const p = project({
      "TASKS.md": taskList(1),
      ".gitignore": "*.db\n",
      ".gitattributes": "*.nb filter=strip\n*.bat text eol=crlf ident\n",
    });
    const files = layOut(p, given);
    const pathAt = (number) => files[number % files.length].path;
    const script = given.deeds.map(({ name, first, second }, at) =>
      DEEDS[name](`'${pathAt(first)}'`, `'${pathAt(second)}'`, at),
    );
    p.agent(`{\n${script.join("\n")}\n} > /dev/null 2>&1\ncp -pPR . "$OUT/left"\n${ENDINGS[ending].last}`);
    const original = describeFiles(p.dir);
    const originals = (kinds) =>
      Object.fromEntries(files.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => [path, original[path]]));
    const context = `${script.join("\n")}\n${JSON.stringify(original, null, 1)}\n`;

    const output = await runUntilItEnds(p, ending);
    expectOnDisk(p, without(describeFiles(join(p.out, "left")), "TASKS.md"));
    if (ENDINGS[ending].isShelved)
      expect(describeFiles(p.dir), context + output).toMatchObject(originals([...TRACKED, "untracked"]));

    if (ending === "rolled back") {
      const place = join(p.dir, pathAt(given.rewritten));
      if (existsSync(dirname(place)) && !describeFiles(p.dir).a) {
        rmSync(place, { recursive: true, force: true });
        writeFileSync(place, "written afterwards\r\nout 2\n", { mode: 0o600 });
      }
      const before = describeFiles(p.dir);
      expect(await p.ralph("rollback", "0"), context).toExit(0);
      expectOnDisk(p, without(before, "TASKS.md"));
      const untouched = without(originals([...TRACKED, "untracked"]), pathAt(given.rewritten));
      expect(describeFiles(p.dir), context + output).toMatchObject(untouched);
      expect(await p.ralph("rollback", "--undo"), context).toExit(0);
      expect(describeFiles(p.dir), context + output).toEqual(before);
    }

    await p.ralph("clean", "--all");
    for (const result of await recoverAll(p, output)) expect(result).toExit(0);
    const irreplaceable = originals(["untracked", "ignored", "secret"]);
    const expected = ending === "rolled back" ? without(irreplaceable, pathAt(given.rewritten)) : irreplaceable;
    expect(describeFiles(p.dir), context + output).toMatchObject(expected);
    // An agent that moves a secret over a tracked file and commits has put it into git by itself.
    if (!given.deeds.some(({ name }) => name === "commit"))
      expect(gitObjects(p), context + output).not.toContain("secret-only");
  },
);
