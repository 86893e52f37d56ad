/** Whether an agent has credentials. Only a call to its model could show that they are still good. */
export interface Login {
  state: "in" | "out" | "unknown";
  /** The detail is the credential, the fix, or why the state is unknown. It never holds a key or an account's name. */
  detail: string;
  /** The field is absent when Ralph cannot tell. */
  subscription?: boolean;
}

/** Runs one of the agent's own commands, with nothing on stdin. `code` is null when it gave no answer in time. */
export type Ask = (
  argv: string[],
  env?: NodeJS.ProcessEnv,
) => Promise<{ code: number | null; stdout: string; stderr: string }>;

export function unknownLogin(command: string): Login {
  return { state: "unknown", detail: `\`${command}\` gave no answer that Ralph knows` };
}

export function keyIn(variable: string): Login {
  return { state: "in", detail: `has the key in ${variable}`, subscription: false };
}
