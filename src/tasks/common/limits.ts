/** Far beyond any real plan. They bound the time and memory that a generated or spoilt file can take. */
export const LIMITS = {
  lines: 500_000,
  /** The parser makes five tokens of a list item, and goes down two levels for a nested list. */
  tokens: 1_500_000,
  listDepth: 30,
  fieldLength: 100_000,
  dependencies: 1_000_000,
  /** Tasks in JSON or YAML. */
  entries: 50_000,
  /** Of any kind, in JSON or YAML. */
  values: 500_000,
  yamlMegabytes: 4,
};

/** Its message follows the name of the file. */
export class OverLimit extends Error {}
