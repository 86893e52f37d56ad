// Works through the task list of the project in this folder, until it is done or Ctrl+C is pressed.
import { run } from "afk-ralph";

const stop = new AbortController();
process.once("SIGINT", () => stop.abort());

const result = await run({
  maxIterations: 20,
  maxTime: "2h",
  signal: stop.signal,
  onEvent(event) {
    if (event.type === "iteration-started") console.log(`Iteration ${event.iteration}`);
    if (event.type === "check-finished")
      console.log(`${event.result.command}: ${event.result.passed ? "ok" : "failed"}`);
  },
});

console.log(`${result.reason} ${result.verified ? "Verified." : "Not verified."}`);
process.exitCode = result.exitCode;
