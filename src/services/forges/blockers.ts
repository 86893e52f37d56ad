import { Refusal } from "./api.ts";
import { ApiIssue } from "./issue.ts";
import type { IssueApi } from "./issue-api.ts";

const FENCED = /^ {0,3}(`{3,}|~{3,})[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))/gm;
const BLOCKER_LINE = /^(?:[\s#*_+-]|\d+[.)]|\[[ x]\])*(?:blocked[ -]by|depends[ -]on)(?![a-z])(.*)/i;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;
const REPO = String.raw`[\w-]+(?:\.[\w-]+){0,3}/\w[\w.-]*`;
const ADDRESS = String.raw`https://[^\s/]+/(${REPO})/(?:issues|pulls?)/`;
const REFERENCE = String.raw`(?<![a-z\d-])(?:(${REPO})?#|${ADDRESS})(\d+)`;
const ANYWHERE = new RegExp(REFERENCE, "gi");
const OPENING = new RegExp(String.raw`(?:[\s:*_\x60<>[\]]|issues?\b)*?${REFERENCE}`, "giy");
const LINK = new RegExp(String.raw`\[[^[\]]*\]\((?=${ADDRESS})([^()]*)\)`, "g");
const REMARK = /(?<=\d[\s*_`\]]{0,4})\([^()]*\)/g;
export const MOST_NAMED = 50;
const LONGEST_LINE = 4000;

/**
 * Returns the issues named by a line such as `Blocked by #3 (schema), #4 and other/repo#5`, or by a list under a bare
 * `Blocked by`. Each has the id by which it is known in `repo`.
 */
export function namedBlockers(body: string, repo: string): string[] {
  const ids = new Set<string>();
  let inList = false;
  for (const whole of body.replace(FENCED, "").match(/^.*\S/gm) ?? []) {
    const line = whole.slice(0, LONGEST_LINE).replace(LINK, "$2");
    const rest = BLOCKER_LINE.exec(line)?.[1];
    const isItem: boolean = inList && LIST_ITEM.test(line);
    const references: RegExpExecArray[] = isItem ? [...line.matchAll(ANYWHERE)] : listed(rest ?? (inList ? line : ""));
    inList = isItem || (rest === undefined ? references.length > 0 : !/[\p{L}\p{N}]/u.test(rest));
    for (const [, short, long, number] of references) {
      const other = short ?? long ?? repo;
      ids.add(`${other.toLowerCase() === repo.toLowerCase() ? "" : other}#${number}`);
    }
  }
  return [...ids].slice(0, MOST_NAMED);
}

/** Finds only the references that start an item of the list: in `#4, but see #5`, the second is not a blocker. */
function listed(text: string): RegExpExecArray[] {
  return text
    .replace(REMARK, "")
    .split(/[,;&+]|\sand\s/i)
    .flatMap((part) => [...part.matchAll(OPENING)]);
}

/** Returns a function that finds an issue's open dependencies and sub-issues, and the open blockers in its text. */
export function blockerFinder(
  { api, linkedBlockers }: IssueApi,
  listed: ApiIssue[],
): (issue: ApiIssue) => Promise<string[]> {
  const isOpenById = new Map(listed.map(({ number }) => [`#${number}`, true]));

  async function isOpen(id: string): Promise<boolean> {
    const [repo, number] = id.split("#");
    try {
      return (await api.get(`/repos/${repo || api.repo}/issues/${number}`, ApiIssue)).state === "open";
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // An issue that the token cannot see may well be open. Only a deleted issue is known not to be.
      return error.status !== 410;
    }
  }

  return async (issue) => {
    const { number } = issue;
    const open = new Set((await linkedBlockers(issue)).filter(({ isOpen }) => isOpen).map(({ id }) => id));
    for (const id of namedBlockers(issue.body ?? "", api.repo)) {
      if (!isOpenById.has(id)) isOpenById.set(id, await isOpen(id));
      if (isOpenById.get(id) && id !== `#${number}`) open.add(id);
    }
    return [...open];
  };
}
