import type { ProductChange } from "./tests/product.ts";
import type { Suite } from "./tests/suite.ts";
import type { Trees } from "./tree.ts";

/** All that is known of one change. */
export interface Inquiry {
  trees: Trees;
  before: Suite;
  after: Suite;
  /** The changed files that may hold tests or serve them. */
  paths: string[];
  product: ProductChange;
  strict: boolean;
  mayChange(path: string): boolean;
}
