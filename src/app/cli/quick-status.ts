// This entry serves `ralph status` and `ralph status --json`. It is built as one file, because loading the parser and
// thirty chunks would double the time that they take.
import { exitWith } from "./exit.ts";
import status from "./status.ts";

void exitWith(() => status({ args: [], flags: { json: process.argv.includes("--json") } }).then(() => 0));
