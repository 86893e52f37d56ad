/** What the core knows of a gate that is a step of its own. It is plain data. */
export interface GateSpec {
  id: string;
  /** The agent must not learn the gate's commands, or what they print. */
  secret?: true;
}
