// `ralph status` and `ralph status --json`, built as one file: loading the parser and thirty chunks would double its time.
import { exitWith } from "./exit.ts";
import status from "./status.ts";

void exitWith(() => status({ args: [], flags: { json: process.argv.includes("--json") } }).then(() => 0));
