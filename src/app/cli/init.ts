import { EXIT_CODES } from "../../core/events.ts";
import { parseChoices } from "../../engine/settings/choices.ts";
import { field, indent, type Line, print, styled, wrapToTerminal } from "../../ui/text/terminal.ts";
import { draftScaffold, isComplete, type Scaffold, writeScaffold } from "../init/scaffold.ts";
import { findTemplate } from "../init/templates.ts";
import { hasPerson } from "./host.ts";
import type { Invocation } from "./program.ts";

export default async function init({ flags }: Invocation): Promise<number> {
  const { env } = process;
  const chosen = parseChoices(flags);
  const template = typeof flags.template === "string" ? findTemplate(flags.template) : null;
  const draft = await draftScaffold(process.cwd(), { chosen, template }, env);

  const asks = !flags.yes && !isComplete(draft) && hasPerson(env);
  const scaffold = asks ? await (await import("../init/interview.ts")).interview(draft, env) : draft;
  if (scaffold === "cancelled") return EXIT_CODES.cancelled;
  if (scaffold === "declined") return 0;
  const ignored = await writeScaffold(scaffold, env);
  print(describeScaffold(scaffold, ignored));
  return 0;
}

function describeScaffold(scaffold: Scaffold, ignored: string[]): Line[] {
  const { cwd, root, stacks, checks, agent, hasAgent, missing, kept } = scaffold;
  const unshared = `Git ignores ${ignored.join(", ")}. A run reads such a file all the same, and other clones will lack it. To share it: git add -f ${ignored.join(" ")}`;
  const warnings = [...scaffold.warnings, ...(ignored.length > 0 ? [unshared] : [])];
  return [
    styled("bold", isComplete(scaffold) ? "Nothing is missing, so nothing was written." : `Set up ${cwd}`),
    ...field("Git", root === null ? "started a repository" : `the repository is ${root}`),
    ...field("Stack", stacks.join(", ") || "none found"),
    ...field("Checks", checks.join("\n") || "none yet"),
    ...field("Agent", hasAgent ? agent : `${agent}, which is not installed`),
    ...field("Wrote", ...missing.map(({ name }) => name)),
    ...field("Kept", ...kept),
    ...field("Next", ...nextSteps(scaffold, ignored)),
    ...warnings.flatMap((warning) => indent(wrapToTerminal(warning, 0), "")).map((line) => styled("yellow", line)),
  ];
}

function nextSteps({ missing, template, hasInput }: Scaffold, ignored: string[]): (string | false)[] {
  const toCommit = missing.flatMap(({ name }) => (ignored.includes(name) ? [] : name));
  const wrotePrompt = missing.some(({ text }) => text === template?.prompt);
  const plan = `ralph plan "IDEA"${hasInput ? ", if the work is not described yet" : ", or write the tasks yourself"}`;
  return [
    missing.length > 0 && `read the new files, make them yours${toCommit.length > 0 ? ", and commit them:" : ""}`,
    toCommit.length > 0 && `  git add ${toCommit.join(" ")}\n  git commit -m "Set up Ralph"`,
    wrotePrompt ? "fill in the blanks in PROMPT.md" : plan,
    "ralph doctor",
    wrotePrompt && template?.flags ? `ralph run ${template.flags}` : "ralph run",
  ];
}
