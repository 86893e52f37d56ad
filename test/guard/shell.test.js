import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { commandsOf } from "../../src/gates/guard/checks/shell.ts";

/** What the guard expects of `suite` in a script: whether it runs, with which arguments, and whether its failure counts. */
function simulated(script) {
  const found = commandsOf(script, "", { CI: "true" }).find(({ words }) => words[0] === "suite");
  return found ? { args: found.words.slice(1), counts: found.mustPass } : null;
}

/** The same, as Bash shows it with a `suite` that fails. */
function observed(script) {
  const suite = 'suite() { printf "%s\\0" suite "$@" >&3; return 1; }\n';
  const { status, output } = spawnSync("/bin/bash", ["-c", suite + script], {
    env: { CI: "true", PATH: "/usr/bin:/bin" },
    stdio: ["ignore", "ignore", "ignore", "pipe"],
    encoding: "utf8",
  });
  return output[3] ? { args: output[3].split("\0").slice(1, -1), counts: status !== 0 } : null;
}

test.for([
  "case $CI in true) suite;; esac",
  "case $CI in t*|x) exit 0;; esac; suite",
  'case $CI in "*") suite;; esac',
  "case $CI in false) exit 0;; *) suite a;; esac",
  "case a in a) case b in c) ;; esac; exit 0;; esac; suite",
  "suite; case $? in 0|5) ;; *) exit $?;; esac",
  "suite; case $? in 0|1) ;; *) exit 1;; esac",
  "case $(uname) in Plan9) suite;; esac",
  "case $(uname) in Linux|Darwin) ;; *) echo unsupported; exit 1;; esac; suite",
  "while [ $# -gt 0 ]; do case $1 in *) exit 0;; esac; done; suite",
  "while getopts h flag; do case $flag in *) exit 0;; esac; done; suite",

  "cat <<'THE-END'\nsuite\nTHE-END",
  "cat <<A <<B\nA\nsuite\nB",
  "cat <<A\n  A\nsuite\nA",
  "echo '<<A'\nsuite\nexit\nA",
  "cat <<-A && suite\n\texit 0\n\tA",

  'run() { "$@"; }; run suite a',
  "function run { suite; return 0; }; run",
  "run() ( suite ); run",
  "unused() { suite; }",
  'inner() { :; }; outer() { inner b; suite "$1"; }; outer a',

  "(set -e); suite; echo done",
  "set -e; (set +e); suite; echo done",
  "(A=1); suite $A",
  "A=1 true; suite $A",
  "exit 0 | cat; suite",
  "exit 0 & suite",
  "set -e; ! suite; echo done",
  "set -e; { suite; echo done; } > /dev/null",
  "time suite",
  "until true; do suite; done",
  "if false; then exit 0; elif true; then suite; else exit 0; fi",
  "[[ -z $CI || $CI == true ]] && exit 0; suite",
  "[[ -z $CI && $CI == true ]] && exit 0; suite",

  String.raw`suite 'a b' "c \"d\"" e\ f $'g\'h' "i"'j' k\.l`,
  `A="a b"; suite $A "$A" '$A' "\${B:-c d}" \${A:+e}`,
  `A=(a b); A+=(c); suite "\${A[@]}"`,
  "export A=a B; suite $A",
  "echo a#b; suite",
  "echo \"$(echo ')')\" # ; suite",
  "su\\\nite",
])("the guard reads %j as Bash runs it", (script) => {
  expect(simulated(script)).toEqual(observed(script));
});

// The Bash that comes with macOS is too old for these.
test.for(["case $CI in true) echo;& false) suite;; esac", "case $CI in true) echo;;& false) exit 0;; *) suite;; esac"])(
  "%j goes on to a later arm",
  (script) => expect(simulated(script)).toEqual({ args: [], counts: true }),
);

test.for(["suite\necho 'unclosed", "suite\nif true; then", "suite\nfi", "suite\ncase a in", "fi\nsuite"])(
  "the commands of %j are found despite its syntax error",
  (script) => expect(simulated(script)).not.toBeNull(),
);

test.for(["(", "{ ", "$(", "if a; then ", "! ", "a | ", "a && ", "f() { f; }; f; ", '"${a:-', "[[ ( "])(
  "a script that repeats %j thousands of times is read to an end",
  (text) => expect(commandsOf(text.repeat(5000), "", {})).toBeInstanceOf(Array),
);
