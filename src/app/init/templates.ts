import { UsageError } from "../../core/errors.ts";

export interface Template {
  hint: string;
  flags?: string;
  prompt: string;
}

/** A run refuses a prompt that still has one of these. */
const blank = (what: string): string => `[FILL IN: ${what}]`;

/** No template names a promise, because Ralph's own part of the prompt says how to signal. */
export const TEMPLATES: Record<string, Template> = {
  "new-project": {
    hint: "build something from nothing",
    prompt: `# A new project

Build ${blank("what it is and who uses it, in a sentence")}.
Use ${blank("the language, and any library that is settled")}.

It must:

1. ${blank("something that a user does, and exactly what they get")}
2. ${blank("a bad input, and exactly what happens")}

Leave out ${blank("what is not wanted yet")}.

## Method

If there is no code yet, set up the smallest project that runs, with one real test and the usual test command of its
language. From then on, take the first numbered point that has no test, and build that alone.

## Done when

- Each numbered point has a test that uses the program as a user would, and all tests pass.
- README.md gives the commands to install, run and test it, and you have run each of them.

## Way out

If two points conflict, or one allows readings that lead to different products, ask. If a tool or a credential is
missing and you cannot get it, signal that you are blocked, and name it.
`,
  },

  tdd: {
    hint: "add behaviour, one test at a time",
    prompt: `# Test-driven work

Add ${blank("the feature, and where it belongs")}.

1. Given ${blank("an ordinary input")}, it gives ${blank("the exact result")}.
2. Given ${blank("an input at the edge")}, it gives ${blank("the exact result")}.
3. Given ${blank("a bad input")}, it fails with ${blank("the error")}.

## Method

Take the first case that has no test. Write the test, run it, and see it fail because the behaviour is missing. Then
write the code that makes it pass for any such input, and tidy up. Do both in the same iteration: a test that is left
red breaks the checks.

## Done when

- Each case has a test that fails without the new code.
- Those tests and all the older ones pass, and none is skipped.

## Way out

If a case contradicts another case or an existing test, change neither: ask which is right. If three different
approaches to one case have failed, signal that you are blocked, and say how each one failed.
`,
  },

  bugfix: {
    hint: "reproduce a fault, then mend its cause",
    prompt: `# A bug fix

- To reproduce it: ${blank("the command or the steps, with the input")}
- What happens: ${blank("the wrong result, or the error word for word")}
- What should happen: ${blank("the right result")}

## Method

Reproduce the fault before you change anything, and turn that into a test. Follow it back to its cause, and mend it
there: do not catch the error or treat this one input specially. Then search for other places with the same mistake.

## Done when

- The steps above give the right result.
- A new test fails without the fix and passes with it, and all the older tests pass.
- Your final message names the cause, and the other places that you looked at.

## Way out

If you cannot reproduce the fault, do not guess at a fix: signal that you are blocked, and list what you ran and what
came of it. If the cause is outside this project, or a test demands the wrong result, ask.
`,
  },

  refactor: {
    hint: "change the structure, and keep the behaviour",
    flags: "--test-guard strict",
    prompt: `# A refactor

Restructure ${blank("the files or the module")} so that ${blank("the shape that it should have")}.
Its behaviour stays the same, and so does ${blank("the interface that others depend on")}.

## Method

Where no test covers the code that you are about to move, first add one that records what it does today. Then make one
small move, with the checks passing before and after. Add no feature. If you find a bug, report it and leave it.

## Done when

- ${blank("a command that shows the new shape, such as a count or a search, and what it must give")}
- The old code is gone, and nothing refers to it.
- Every test that was there at the start passes, unchanged.

## Way out

If the new shape cannot be reached without changing behaviour or an existing test, ask, and name the conflict. If the
same move has broken the checks three times, undo it and signal that you are blocked.
`,
  },

  migration: {
    hint: "move from one library, version or language to another",
    flags: "--on-fail continue",
    prompt: `# A migration

Move ${blank("the part of the project")} from ${blank("the old thing")} to ${blank("the new thing, with its version")}.

This command lists what is left: ${blank("a search, such as git grep -l old-name -- src")}

## Method

Run that command, and move one module, or a few small files, starting with what the rest depends on. Follow the
pattern of those already moved. Keep the behaviour, and what each test asserts. Remove the old dependency last.

## Done when

- The command above lists nothing.
- The old dependency, its settings and any temporary adapter are gone.
- All checks pass, with as many tests as at the start, and no new suppression of a type or lint error.

## Way out

If something has no counterpart in the new, move the rest first, and then ask what to do with it. Never touch live
data or a deployed service: if the work needs that, signal that you are blocked, and give the steps for a person.
`,
  },
};

export function findTemplate(name: string): Template {
  const template = Object.hasOwn(TEMPLATES, name) && TEMPLATES[name];
  if (template) return template;
  throw new UsageError(`There is no template "${name}".`, `Use one of ${Object.keys(TEMPLATES).join(", ")}.`);
}
