import type { TrackerDefinition } from "../../tasks/trackers/definition.ts";
import { options, TOKENS } from "./options.ts";

export const linear: TrackerDefinition<typeof options> = {
  title: "Linear",
  options,
  tokenVariables: () => [TOKENS],
  tokenPattern: /\blin_(?:api|oauth)_\w{16,}/,
  closingReference: /[A-Z][A-Z\d]*-\d+|https:\/\/linear\.app\/\S+/,
  linksIdsInTitle: true,
  open: async (filters, git, retry) => (await import("./tracker.ts")).linearTracker(filters, git.env, retry),
  openCreator: async (filters, git, retry) => (await import("./creator.ts")).linearCreator(filters, git.env, retry),
};
