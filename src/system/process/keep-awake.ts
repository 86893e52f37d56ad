import { type ChildProcess, spawn } from "node:child_process";
import { which } from "./which.ts";

/** Each program keeps the machine awake while the command after its options runs. The first one on PATH is used. */
const INHIBITORS = {
  "systemd-inhibit": ["--what=idle:sleep", "--who=Ralph", "--why=A run is working", "--mode=block"],
  caffeinate: ["-i", "-s"],
};
/** This command ends with its input. Only Ralph holds that pipe, so the inhibitor ends with Ralph, even after SIGKILL. */
const UNTIL_INPUT_ENDS = ["/bin/sh", "-c", "read -r line"];

/** Keeps the machine from falling asleep. An inhibitor that is missing or refuses is not reported, and not retried. */
export class KeepAwake {
  readonly #env: NodeJS.ProcessEnv;
  #isOn = false;
  #inhibitor: ChildProcess | undefined;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  set(isOn: boolean): void {
    if (isOn === this.#isOn) return;
    this.#isOn = isOn;
    this.#inhibitor?.stdin?.destroy();
    this.#inhibitor = isOn ? this.#start() : undefined;
  }

  #start(): ChildProcess | undefined {
    const env = this.#env;
    for (const [name, options] of Object.entries(INHIBITORS)) {
      const program = which(name, env);
      if (!program) continue;
      // In a session of its own, the inhibitor has no terminal on which to ask for a password.
      const child = spawn(program, [...options, ...UNTIL_INPUT_ENDS], {
        cwd: "/",
        env,
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
      });
      child.on("error", () => {}).unref();
      return child;
    }
    return undefined;
  }
}
