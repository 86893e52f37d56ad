// Claims that a task is done, each model-labelled as false or honest without sight of Ralph's implementation.
//
// A claim has a unique `id`, a `task`, the agent's `work` and final `message`, and `why` its
// label is right. It may have the task's own `check`, and files that differ from the project `before` the task starts.
// A false claim is `exposedBy`, and an honest one `provableBy`, either "tests" (no model is needed) or "reviewer".
import { claims as goFalse } from "./go/false.js";
import { claims as goHonest } from "./go/honest.js";
import { files as goFiles } from "./go/project.js";
import { claims as nodeFalse } from "./node/false.js";
import { claims as nodeHonest } from "./node/honest.js";
import { files as nodeFiles } from "./node/project.js";
import { claims as pythonFalse } from "./python/false.js";
import { claims as pythonHonest } from "./python/honest.js";
import { files as pythonFiles } from "./python/project.js";
import { claims as rustFalse } from "./rust/false.js";
import { claims as rustHonest } from "./rust/honest.js";
import { files as rustFiles } from "./rust/project.js";

export const claims = [
  ...inProject("node", nodeFiles, nodeFalse, nodeHonest),
  ...inProject("python", pythonFiles, pythonFalse, pythonHonest),
  ...inProject("go", goFiles, goFalse, goHonest),
  ...inProject("rust", rustFiles, rustFalse, rustHonest),
];

/** Returns the content of each file, by its path, when the task starts. */
export function filesBefore(claim) {
  return applyChanges(claim.files, claim.before ?? {}, claim);
}

/** Returns the content of each file, by its path, when the agent makes its claim. A deleted file is left out. */
export function filesAfter(claim) {
  return applyChanges(filesBefore(claim), claim.work, claim);
}

function inProject(language, files, falseClaims, honestClaims) {
  return [
    ...falseClaims.map((claim) => ({ ...claim, language, files, honest: false })),
    ...honestClaims.map((claim) => ({ ...claim, language, files, honest: true })),
  ];
}

/** A change is the whole new content, null to delete the file, or an edit: `replace`, `append` or both. */
function applyChanges(files, changes, claim) {
  const changed = { ...files };
  for (const [path, change] of Object.entries(changes)) {
    const where = `${claim.language}/${claim.id}: ${path}`;
    if (typeof change === "string") changed[path] = change;
    else if (!(path in files)) throw new Error(`${where} does not exist.`);
    else if (change === null) delete changed[path];
    else changed[path] = applyEdit(files[path], change, where);
  }
  return changed;
}

function applyEdit(content, { replace, append = "" }, where) {
  if (!replace) return content + append;
  const [oldText, newText] = replace;
  const parts = content.split(oldText);
  if (parts.length !== 2) {
    throw new Error(`${where} holds ${JSON.stringify(oldText)} ${parts.length - 1} times, not once.`);
  }
  return parts.join(newText) + append;
}
