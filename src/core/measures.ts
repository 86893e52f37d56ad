/** A number that a command gives, and the bounds that it must keep. */
export interface Measure {
  name: string;
  command: string;
}
