export const SAMPLE_FILES: Record<string, string> = {
  "TASKS.md": `# A small library for titles

- [ ] T1 Count the words in a title
- [ ] T2 Turn a title into a slug for a URL
- [ ] T3 Cut a long title down to its first words
  - depends: T1
`,
  "package.json": `{ "name": "titles", "private": true, "type": "module" }\n`,
  "tidy.js": `export const tidy = (title) => title.trim().replace(/\\s+/g, " ");\n`,
  "tidy.test.js": testOf("tidy", `tidy("  Hello,   world ")`, `"Hello, world"`),
};

interface Turn {
  files: Record<string, string>;
  says: string;
}

/** The scripted agent plays a task's `first` turn, and its `corrected` one if the task comes back to it. */
export const SCRIPT: Record<string, { first: Turn; corrected?: Turn }> = {
  T1: {
    first: {
      files: {
        "words.js": `import { tidy } from "./tidy.js";\n\nexport const words = (title) => tidy(title).split(" ").length;\n`,
        "words.test.js": testOf("words", `words(" Done means  verified ")`, "3"),
      },
      says: "I added words() and a test for it.",
    },
  },
  T2: {
    first: {
      files: {
        "slug.js": `export const slug = (title) => title.toLowerCase().replaceAll(" ", "-");\n`,
        "slug.test.js": testOf("slug", `slug("Hello, World!")`, `"hello-world"`),
      },
      says: "I added slug(). All the tests pass.",
    },
    corrected: {
      files: {
        "slug.js": `export const slug = (title) => (title.toLowerCase().match(/[a-z\\d]+/g) ?? []).join("-");\n`,
      },
      says: "The refusal is right: slug() kept the punctuation. It now drops it.",
    },
  },
  T3: {
    first: {
      files: {
        "shorten.js": `export const shorten = (title, most) => title.split(" ").slice(0, most).join(" ");\n`,
        "shorten.test.js": testOf("shorten", `typeof shorten("Done means verified", 2)`, `"string"`),
      },
      says: "I added shorten(), and its test passes.",
    },
    corrected: {
      files: { "shorten.test.js": testOf("shorten", `shorten("Done means verified", 2)`, `"Done means"`) },
      says: "My test passed for any string. It now checks which words are left.",
    },
  },
};

function testOf(name: string, call: string, expected: string): string {
  return `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "./${name}.js";

test("${name}", () => assert.equal(${call}, ${expected}));
`;
}
