import { addUsersWork, killRepeatedly, PATIENT, runOrResume, SERIES, USERS_FILES } from "../support/crashes.js";
import { repliesOn } from "./following.js";
import { expect, test } from "./support.js";

/** The agent does the same however often it is called for one job. */
const AGENT = `"$OUT/sleep" 600 &
if grep -q "^CI fails" "$PROMPT"; then echo fixed > fixed.txt
elif grep -q "^Reviewers have" "$PROMPT"; then echo "As asked" > asked.txt; echo "I noted it."
else echo sanded > sanded.txt; fi
claim`;
const FLAGS = ["--pr", "--until", "merged", "--poll", "100ms", "--check", "true", "--max-iterations", "0"];

const isWrite = ({ method, path, body }) =>
  path === "/graphql" ? body.query.startsWith("mutation") : method !== "GET";

/** CI fails until it is mended. A reviewer then asks for a change, and approves once Ralph has replied. */
function actAsOthers(host) {
  const { server, sandpit: p } = host;
  const [pull] = host.pulls();
  if (pull?.state !== "open") return;
  const tip = server.repositories.tip(pull.branch);
  if (!server.statuses.some(({ commit }) => commit === tip)) {
    const isFixed = p.git("ls-tree", tip, "fixed.txt") !== "";
    host.setStatus(tip, { state: isFixed ? "success" : "failure" });
    if (isFixed && server.reviews.length === 0)
      host.review(pull.number, { comments: [{ path: "fixed.txt", line: 1, body: "Please take a note." }] });
  }
  if (server.reviews.length === 1 && host.comments(pull.number).some(({ by }) => by === "owner"))
    host.review(pull.number, { verdict: "approve" });
}

/** Some kills come when the forge has carried out a request, and Ralph has not had the answer. */
function launch(host, point) {
  let hasLostAnswer = false;
  host.server.intercept = (request, carryOut) => {
    actAsOthers(host);
    if (!point?.variant || point.signal !== "SIGKILL" || !isWrite(request)) return null;
    carryOut();
    hasLostAnswer = true;
    return "hang";
  };
  const run = runOrResume(host.sandpit, ["run", "--agent-cmd", "agent", ...host.source, ...FLAGS]);
  return { ...run, isDue: () => hasLostAnswer || run.isDue() };
}

test.for(SERIES)("a pull request survives $kills kills from seed $seed", PATIENT, (series, { hosted, task }) =>
  killRepeatedly(series, task, {
    stride: 18,
    async setUp() {
      const { host, sandpit: p } = await hosted("GitHub", USERS_FILES);
      const expectUsersWork = addUsersWork(p.agent(AGENT));
      const issue = host.openIssue({ title: "Sand" });
      host.protect("main", { approvals: 1, checks: ["ci"] });
      host.setStatus(await host.tip("main"), { state: "success" });
      return {
        p,
        launch: (point) => launch(host, point),
        async expectEnd() {
          expect(await p.status()).toMatchObject({ outcome: "complete", verified: true });
          expect(host.pulls()).toMatchObject([{ state: "merged", body: expect.stringContaining(`Closes #${issue}`) }]);
          expect(host.issue(issue)).toMatchObject({ state: "closed", comments: [expect.any(String)] });
          const [{ number }] = host.pulls();
          expect(await repliesOn(host, number)).toMatchObject([{ path: "fixed.txt" }]);
          expect(host.comments(number).map(({ by }) => by)).toEqual(["maintainer", "owner"]);
          const changes = await host.inspect("main", "log", "--reverse", "--format=", "--name-only", "FETCH_HEAD");
          expect(changes.split(/\n+/).sort()).toEqual(["asked.txt", "edited", "fixed.txt", "sanded.txt", "staged"]);
          expectUsersWork();
        },
      };
    },
  }),
);
