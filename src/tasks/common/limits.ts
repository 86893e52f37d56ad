/** These limits are far beyond any real plan. They bound the time and memory that a generated or corrupt file takes. */
export const LIMITS = {
  lines: 500_000,
  /** The parser makes five tokens of a list item, and goes down two levels for a nested list. */
  tokens: 1_500_000,
  listDepth: 30,
  fieldLength: 100_000,
  dependencies: 1_000_000,
  /** `entries` and `values` limit the tasks, and the values of any kind, in a JSON or YAML file. */
  entries: 50_000,
  values: 500_000,
  yamlMegabytes: 4,
};

/** The message of this error is worded to follow the name of the file. */
export class OverLimit extends Error {}
