/** The usage, the settings or the input is wrong. The message names the cause, and `fix` says what to do about it. */
export class UsageError extends Error {
  readonly fix: string;

  constructor(cause: string, fix: string) {
    super(cause);
    this.fix = fix;
  }
}

/** Git or the disk refused something that a run needs. A person can mend it and resume. */
export class MachineError extends Error {
  /** Returns the cause of a `MachineError` or of a failed system call, and null for any other error. */
  static describe(error: unknown): string | null {
    if (!(error instanceof MachineError || (error instanceof Error && "syscall" in error))) return null;
    const full = /ENOSPC|EDQUOT|No space left|quota exceeded/i.test(error.message);
    return full ? `The disk is full: ${error.message}` : error.message;
  }
}

/** Returns the message of whatever a user's code threw, which need not be an `Error`. */
export function describeThrown(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
