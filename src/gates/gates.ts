import { promptBounds, taskBounds } from "./bounds/gates.ts";
import { cleanCheckout } from "./clean-checkout.ts";
import { conflictMarkers } from "./conflict-markers.ts";
import { finalChecks } from "./final-checks.ts";
import type { Gate } from "./gate.ts";
import { hiddenChecks } from "./hidden-checks.ts";
import { judge } from "./judge.ts";
import { metric } from "./metric/metric.ts";
import { nestedWork } from "./nested-work.ts";
import { planCriteria } from "./plan-criteria.ts";
import { proofByTest } from "./proof/proof.ts";
import { protectedPaths } from "./protected-paths.ts";
import { reviewer } from "./reviewer.ts";
import { secrets } from "./secrets.ts";
import { testGuard } from "./test-guard.ts";

/** Gates that run at the same point do so in this order. */
export const GATES: Gate[] = [
  protectedPaths,
  nestedWork,
  testGuard,
  conflictMarkers,
  secrets,
  taskBounds,
  promptBounds,
  proofByTest,
  metric,
  reviewer,
  judge,
  planCriteria,
  cleanCheckout,
  finalChecks,
  hiddenChecks,
];
