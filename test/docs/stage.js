import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DIALECTS } from "../agents/dialects.js";
import { standIn } from "../agents/support.js";
import { notifySend } from "../notify/support.js";
import { PLAN } from "../plan/support.js";
import { linkTool } from "../support/tools.js";
import { GitHubServer } from "../tasks/trackers/github-server.js";
import { LinearServer } from "../tasks/trackers/linear-server.js";
import { addRemote } from "../tasks/trackers/support.js";

/** It does whatever it is asked at the first attempt, in any role. */
const CLAUDE = `[ "$1" = auth ] && exec echo '{"loggedIn": true, "apiProvider": "firstParty"}'
case $RALPH_ROLE in
  plan) printf '%s' '${PLAN}' > "$RALPH_TASKS_FILE"; result Planned. 0.1 ;;
  judge) result MET 0.1 ;;
  review) result APPROVE 0.1 ;;
  *) echo $CALL > "work-$CALL.txt"; : > work.txt
     if [ "$TASK" ]; then signal=TASK_DONE; elif grep -q '>DONE<' "$PROMPT"; then signal=DONE; else signal=COMPLETE; fi
     result "<promise>$signal</promise>" 0.1 ;;
esac`;

/** Gives a sandpit all that a scene's commands name. Every address is on loopback. */
export async function setStage(p, { agent, tracker, branch }, { webhook, onTestFinished }) {
  linkTool("make", p.bin);
  notifySend(p);
  p.env.TEAM_HOOK = (await webhook()).address;
  p.agent(CLAUDE, "claude").agent("true", "pytest").agent("false", "codex");
  if (agent) speak(p, ...agent);
  if (branch) p.git("switch", "-qc", branch);
  if (!tracker) return;

  const server = await new { GitHub: GitHubServer, Linear: LinearServer }[tracker]().start();
  onTestFinished(() => server.close());
  server.add({ title: "Sand", labels: ["ralph"] });
  Object.assign(p.env, { GITHUB_API_URL: server.url, LINEAR_API_URL: server.url }, server.env);
  addRemote(p);
  // The address names the repository, and pushes go to the folder.
  p.sh('git remote set-url --push origin "$(git remote get-url origin)"');
  p.git("remote", "set-url", "origin", `${server.url}/acme/shed.git`);
}

/** Puts a program on PATH that does one task, and says so in this dialect. */
export function speak(p, name, program) {
  const dialect = DIALECTS[name];
  const player = dialect.program ?? name;
  standIn(p, player, [{ file: "work.txt", content: "done\n" }, dialect.end("<promise>TASK_DONE</promise>")]);
  if (program !== player) writeFileSync(join(p.bin, program), `#!/bin/sh\nexec ${player} "$@"\n`, { mode: 0o755 });
}
