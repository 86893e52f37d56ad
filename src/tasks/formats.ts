// The formats are told apart by a file's name and by what its tool always writes in it. Each brings a parser, so only the
// one in use is loaded.

import { dirname, join } from "node:path";
import type { PinnedPlan } from "../core/settings.ts";
import { readIfAble } from "../system/files/inspect.ts";
import { findFiles } from "../system/files/paths.ts";
import { withoutBom } from "../system/files/text-file.ts";
import { findFrontMatter } from "./common/front-matter.ts";
import { soleFile } from "./list-files.ts";
import type { TaskFormat } from "./source.ts";

interface Sample {
  path: string;
  text: string;
  /** The front matter is empty if there is none. */
  front: string;
  isFolder: boolean;
}

export interface FormatRow {
  matches(sample: Sample): boolean;
  load(path: string, pinned: PinnedPlan | undefined): Promise<TaskFormat>;
  /** An agent reads these for a task, where they exist. They are named from the plan's folder. */
  specs?(task: string, plan: string): string[];
  /** The user's request goes into the file in this form. A tool's own data has no place for it. */
  requestAs?: "quote" | "comment" | "key";
}

const JSON_FILE = /\.jsonc?$/i;
const YAML_FILE = /\.ya?ml$/i;
const BEADS_DATABASES = ["dolt", "embeddeddolt", "beads.db"];
const BEADS_NOTICE =
  "Ralph reads and marks the export of beads, and not its database. Refresh the file with `bd export -o FILE` before a run, turn `export.auto` off during it, and take the marks back with `bd import FILE`";

const json = async () => (await import("./structured/json.ts")).readJson;
const yaml = async () => (await import("./structured/yaml.ts")).readYaml;
const wholeJson = async () => (await structured()).incrementally(await json());
const wholeYaml = async () => {
  const { readYaml, hasLinkedItems } = await import("./structured/yaml.ts");
  return (await structured()).incrementally(readYaml, hasLinkedItems);
};
const markdown = () => import("./markdown/format.ts");
const structured = async () => ({
  ...(await import("./structured/format.ts")),
  ...(await import("./structured/dialects.ts")),
  ...(await import("./structured/parts.ts")),
  ...(await import("./structured/incremental.ts")),
});

const MARKDOWN: FormatRow = {
  matches: () => true,
  requestAs: "quote",
  load: async () => (await markdown()).markdownFormat,
};

/** The first row that matches is taken. */
const FORMATS: Record<string, FormatRow> = {
  "Backlog.md": {
    matches: ({ isFolder, front }) =>
      isFolder ||
      [/^id: *["']?[a-z]+-\d/im, /^title:/m, /^status:/m, /^(?:dependencies|created_date):/m].every((key) =>
        key.test(front),
      ),
    async load() {
      const { structuredFormat, eachFile, backlog } = await structured();
      return (await import("./structured/prose.ts")).withStrayFiles(structuredFormat(eachFile(await yaml()), backlog));
    },
  },
  beads: {
    matches: ({ path }) => /\.jsonl$/i.test(path),
    async load(path) {
      const { structuredFormat, eachLine, beads } = await structured();
      const format = structuredFormat(eachLine(await json()), beads);
      const notices = findFiles(dirname(path), BEADS_DATABASES).length > 0 ? [BEADS_NOTICE] : [];
      return {
        ...format,
        read(text, known) {
          const plan = format.read(text, known);
          return { ...plan, notices: [...notices, ...plan.notices] };
        },
      };
    },
  },
  "Task Master": {
    matches: ({ path, text }) =>
      JSON_FILE.test(path) && (path.includes("/.taskmaster/") || /"master"\s*:\s*\{\s*"(?:tasks|metadata)"/.test(text)),
    async load(path, pinned) {
      const { structuredFormat, taskMaster } = await structured();
      const tag = pinned?.tag ?? activeTag(path);
      const format = structuredFormat(await wholeJson(), taskMaster(tag));
      return { ...format, read: (text, known) => ({ ...format.read(text, known), pinned: { tag } }) };
    },
    specs: () => ["../docs/prd.txt", "../docs/prd.md"],
  },
  JSON: {
    matches: ({ path }) => JSON_FILE.test(path),
    async load() {
      const { structuredFormat } = await structured();
      return structuredFormat(await wholeJson());
    },
    requestAs: "key",
  },
  BMAD: {
    matches: ({ path, text }) => YAML_FILE.test(path) && /^development_status\s*:/m.test(text),
    async load() {
      const { structuredFormat, onlyKeys, bmad } = await structured();
      return structuredFormat(onlyKeys(await yaml(), /^development_status$/), bmad);
    },
    specs: (task) => [`${task}.md`, `stories/${task}.md`, "epics.md", "../epics.md", "../planning-artifacts/epics.md"],
  },
  YAML: {
    matches: ({ path }) => YAML_FILE.test(path),
    async load() {
      const { structuredFormat } = await structured();
      return structuredFormat(await wholeYaml());
    },
    requestAs: "comment",
  },
  Cursor: {
    matches: ({ front }) => /^todos:\s*(?:-|\[\s*\{)/m.test(front),
    async load() {
      const { structuredFormat, inFrontMatter, onlyKeys, cursor } = await structured();
      const format = structuredFormat(inFrontMatter(onlyKeys(await yaml(), /^todos$/)), cursor);
      return (await import("./structured/prose.ts")).withMarkdownBody(format);
    },
    specs: (_, plan) => [plan],
    requestAs: "quote",
  },
  Kiro: {
    matches: ({ path, text }) => path.includes("/.kiro/") || /^[ \t]+[-*] _Requirements: \d/m.test(text),
    load: async () => (await markdown()).kiroFormat,
    requestAs: "quote",
  },
  ralphex: {
    matches: ({ path, text }) =>
      /^### (?:Task|Iteration) \d/m.test(text) &&
      (path.includes("/docs/plans/") || /^## Validation Commands/m.test(text)),
    load: async () => (await markdown()).ralphexFormat,
    requestAs: "quote",
    specs: (_, plan) => [plan.replace(/(?:-implementation)?(?:-plan)?\.md$/i, "-design.md")],
  },
};

export function formatOf(path: string, list: string): FormatRow {
  const file = soleFile(list);
  const text = withoutBom(file?.text ?? "");
  const { start = 0, end = 0 } = findFrontMatter(text) ?? {};
  const sample = { path, text, front: text.slice(start, end), isFolder: !file };
  return Object.values(FORMATS).find((row) => row.matches(sample)) ?? MARKDOWN;
}

/** Task Master too falls back on `master` if its state is missing or unreadable. */
function activeTag(path: string): string {
  const state = withoutBom(String(readIfAble(join(path, "../../state.json"))));
  let tag: unknown;
  try {
    tag = JSON.parse(state).currentTag;
  } catch {
    return "master";
  }
  return typeof tag === "string" && tag !== "" ? tag : "master";
}
