import { extname } from "node:path";

export interface Form {
  sample: string;
  /** The parser requires these rules, so the prompt has them even when the user gives a template. */
  rules: string;
}

const MARKDOWN: Form = {
  sample: `- [ ] T2 Add the login form
  - Why, and whatever the code does not show.
  - acceptance: a wrong password shows "Try again"
  - acceptance: the right one leads to /home
  - depends: T1
  - files: src/login/**, test/login.test.js
  - check: \`npm test -- login\``,
  rules:
    "Each task is an outermost `- [ ]` item that opens with its id. Every such box is run as a task, so criteria and notes get no box. A field is one line, directly under its task.",
};

const STRUCTURED_RULES =
  "Keep all tasks in one list, and put no other list of work in the file. If it has entries already, use their keys and their kind of id.";

const JSON_FORM: Form = {
  sample: `{
  "userStories": [
    {
      "id": "US-002",
      "title": "Add the login form",
      "description": "Why, and whatever the code does not show.",
      "acceptanceCriteria": ["A wrong password shows an error", "The right one leads to /home"],
      "dependsOn": ["US-001"],
      "files": ["src/login/**", "test/login.test.js"],
      "check": "npm test -- login",
      "priority": 2,
      "passes": false
    }
  ]
}`,
  rules: `The file is JSON. ${STRUCTURED_RULES}`,
};

const YAML_FORM: Form = {
  sample: `tasks:
  - id: T2
    title: Add the login form
    description: Why, and whatever the code does not show.
    acceptance:
      - A wrong password shows an error
      - The right one leads to /home
    depends: [T1]
    files: ["src/login/**", "test/login.test.js"]
    check: "npm test -- login"
    completed: false`,
  rules: `The file is YAML. ${STRUCTURED_RULES}`,
};

export function formOf(file: string): Form {
  const extension = extname(file);
  if (/^\.jsonc?$/i.test(extension)) return JSON_FORM;
  return /^\.ya?ml$/i.test(extension) ? YAML_FORM : MARKDOWN;
}
