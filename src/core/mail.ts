/**
 * Mail is what a person sends to a run. Its `id` lets it be read twice and count once, and `iteration` says what it
 * replies to.
 */
export type Mail = { id: string } & (
  | { type: "person-told"; text: string }
  | { type: "person-answered"; iteration: number; text: string }
  | { type: "person-approved"; iteration: number }
  | { type: "person-rejected"; iteration: number; text: string }
  | { type: "task-released"; task: string }
  | { type: "pause-requested" }
  | { type: "pause-withdrawn" }
  /**
   * A person vouches for a task's work or, if the task is null, for the prompt and for the run as a whole. With
   * `refusedIn`, the approval is for the work that was refused in that iteration.
   */
  | { type: "task-approved"; task: string | null; refusedIn?: number }
);
