import { cancel, confirm, intro, isCancel, note, outro, select } from "@clack/prompts";
import { installedAgents } from "../../agents/agents.ts";
import { inert } from "../../core/text.ts";
import { CONFIG_FILE } from "../../engine/settings/config-file.ts";
import { draftScaffold, type Scaffold } from "./scaffold.ts";
import { TEMPLATES } from "./templates.ts";

/** Asks what the flags and the project leave open. It writes nothing, so the user can safely leave at any question. */
export async function interview(draft: Scaffold, env: NodeJS.ProcessEnv): Promise<Scaffold | "declined" | "cancelled"> {
  let { chosen, template } = draft;
  const leave = <Why>(why: Why): Why => {
    cancel("Nothing was written.");
    return why;
  };
  intro("ralph init");

  const agents = installedAgents(env);
  const canSave = draft.missing.some(({ name }) => name === CONFIG_FILE);
  if (agents.length > 1 && canSave && !chosen.agent && !chosen["agent-cmd"]) {
    const agent = await select({ message: "Which agent?", options: agents.map((value) => ({ value })) });
    if (isCancel(agent)) return leave("cancelled");
    chosen = { agent, ...chosen };
  }

  if (!template && !draft.hasInput) {
    const name = await select({
      message: "How will you describe the work?",
      options: [
        { value: "", label: "as a task list", hint: "which ralph plan can write" },
        ...Object.entries(TEMPLATES).map(([value, { hint }]) => ({ value, label: `as a prompt: ${value}`, hint })),
      ],
    });
    if (isCancel(name)) return leave("cancelled");
    template = TEMPLATES[name] ?? null;
  }

  const scaffold = await draftScaffold(draft.cwd, { chosen, template }, env);
  const additions = [...(scaffold.root ? [] : ["a git repository"]), ...scaffold.missing.map(({ name }) => name)];
  note(additions.join("\n"), inert(`New in ${scaffold.cwd}`));
  const agreed = await confirm({ message: "Write these?" });
  if (agreed !== true) return leave(isCancel(agreed) ? "cancelled" : "declined");
  outro();
  // A file may have appeared while the question was open.
  return draftScaffold(draft.cwd, { chosen, template }, env);
}
