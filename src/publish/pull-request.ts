import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import type { Ending } from "../core/events.ts";
import { GitHub, Refusal } from "../remote/github.ts";
import type { Patience } from "../remote/http.ts";
import type { Run } from "../run/context.ts";
import { descriptionOf, titleOf } from "./description.ts";
import type { Destination } from "./destination.ts";

const Pull = z.object({
  number: z.number(),
  node_id: z.string(),
  html_url: z.string(),
  state: z.string(),
  title: z.string(),
  draft: z.optional(z.boolean()),
  body: z.nullish(z.string()),
  base: z.object({ ref: z.string() }),
});
type Pull = z.infer<typeof Pull>;

/** For a repository whose plan has no drafts. */
const DRAFT_PREFIX = "Draft: ";

type Proposal = NonNullable<Destination["pullRequest"]> & { branch: string; ending: Ending; isPushed: boolean };

/**
 * Opens the branch's pull request, or brings it up to date. GitHub is asked which one that is, so no crash can lead to
 * a second. Resolves to what the ending should say.
 */
export async function sendPullRequest(run: Run, proposal: Proposal, patience: Patience): Promise<string[]> {
  const { state, snapshots } = run;
  const { repo, owner, branch, ending, isPushed } = proposal;
  const github = await GitHub.connect(snapshots.git, repo, patience);
  const subject = { state, env: snapshots.git.env, ending, isPushed };
  const marks = [`<!-- ralph ${state.runId} -->`, `<!-- end of ralph ${state.runId} -->`] as const;
  const part = [marks[0], descriptionOf(subject), marks[1]].join("\n\n");
  const draft = ending.outcome !== "complete" || !isPushed;
  const head = `${owner}:${branch}`;
  const find = async (): Promise<Pull | undefined> => {
    const pulls = await github.all(`pulls?${new URLSearchParams({ state: "all", head })}`, Pull);
    return pulls.find((pull) => pull.state === "open") ?? pulls.find(({ body }) => body?.includes(marks[0]));
  };

  const { default_branch: main } = await github.repository();
  let pull = await find();
  if (!pull) {
    const fields = { title: titleOf(subject), head, base: proposal.base ?? main, body: part, draft };
    const create = (body: object): Promise<void> =>
      github.send("POST", "pulls", { body, arrived: async () => (await find()) !== undefined });
    await create(fields).catch((error: unknown) => {
      if (!lacksDrafts(error)) throw error;
      return create({ ...fields, draft: false, title: DRAFT_PREFIX + fields.title });
    });
    pull = await find();
    if (!pull) throw new UsageError("GitHub does not list it yet.", "Try again later.");
  }
  if (pull.state !== "open") return [`The run's pull request was merged or closed, and is left so: ${pull.html_url}`];

  const body = withPart(pull.body ?? "", part, marks);
  if (body !== pull.body) await github.send("PATCH", `pulls/${pull.number}`, { body: { body } });
  await setDraft(github, pull, draft);
  const offMain = state.input.tracker?.name === "github" && pull.base.ref !== main;
  return [
    `${draft ? "Draft pull" : "Pull"} request: ${pull.html_url}`,
    ...(offMain ? [`It goes into ${pull.base.ref}, and GitHub closes issues only on a merge into ${main}.`] : []),
  ];
}

/** What people or other runs wrote around this run's part stays. */
function withPart(body: string, part: string, [opening, closing]: readonly [string, string]): string {
  const [start, end] = [body.indexOf(opening), body.lastIndexOf(closing)];
  if (start < 0 || end < start) return `${body}\n\n${part}`.trim();
  return body.slice(0, start) + part + body.slice(end + closing.length);
}

/** Only GraphQL can change a draft. */
async function setDraft(github: GitHub, pull: Pull, draft: boolean): Promise<void> {
  const named = pull.title.startsWith(DRAFT_PREFIX);
  if (named && !draft)
    await github.send("PATCH", `pulls/${pull.number}`, { body: { title: pull.title.slice(DRAFT_PREFIX.length) } });
  if (draft === (pull.draft ?? false) || (named && draft)) return;
  const change = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
  const mutation = `mutation($id: ID!) { ${change}(input: { pullRequestId: $id }) { clientMutationId } }`;
  await github.graphql(mutation, { id: pull.node_id }, z.unknown()).catch((error: unknown) => {
    if (!lacksDrafts(error)) throw error;
    return github.send("PATCH", `pulls/${pull.number}`, { body: { title: DRAFT_PREFIX + pull.title } });
  });
}

function lacksDrafts(error: unknown): boolean {
  return error instanceof Refusal && /draft pull requests are not supported/i.test(error.message);
}
