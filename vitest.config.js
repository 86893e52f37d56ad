import { defineConfig } from "vitest/config";

// The timeouts only catch a hang. No test measures speed.
const shared = { testTimeout: 120_000, hookTimeout: 120_000, globalSetup: "test/support/tools.js", maxConcurrency: 3 };

/** What `npm test` leaves to `npm run test:slow`, so that it is quick enough to run at each change. */
const SLOW = [
  "test/{doctor,plan,publish,together}/*.test.js",
  "test/cli/{asking,by-task,going-back}.test.js",
  "test/docs/{commands,workflow}.test.js",
  "test/guard/odd-input.test.js",
  "test/init/init.test.js",
  "test/journal/format.test.js",
  "test/lanes/{controls,crash,isolation,unruly,users-work,worktree}.test.js",
  "test/lasting/{crash,outage,queue}.test.js",
  "test/library/{agent,run,source}.test.js",
  "test/notify/{hooks,notify}.test.js",
  "test/package/package.test.js",
  "test/plugin/{headroom,loop,stopping,trackers}.test.js",
  "test/run/unstuck.test.js",
  "test/metric/{lanes,run}.test.js",
  "test/prompt/compose.test.js",
  "test/proof/{approve,approve-refused,bounds,by-test,crash,early-warnings,requests,review,review-tests}.test.js",
  "test/proof/{suite-runs,test-first,trackers,verify,views}.test.js",
  "test/remote/{proxy,tokens}.test.js",
  "test/run/{after-a-crash,clean-checkout,crash,guard,hidden-check,limits,opinions,protection,roster,steering,timer}.test.js",
  "test/run/{approval-diff,guard-lifted,leftovers}.test.js",
  "test/secrets/{commits,files}.test.js",
  "test/tasks/{coming-from,command,contract,gates,structured,tools-run,withdrawn}.test.js",
  "test/tasks/trackers/{faults,limits,reading,runs}.test.js",
  "test/views/{dashboard,dashboard-tabs,large,report,review,screen,screen-watch}.test.js",
  "test/workspace/{dropped-commits,exact-restores,nothing-lost,persons-commits,users-copies,hooks,left-out}.test.js",
  "test/workspace/{git-state,locks,nested}.test.js",
];

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...shared,
          name: "quick",
          include: ["test/**/*.test.js"],
          exclude: [...SLOW, "test/{forges,real,stacks/toolchains,temporal,timing}/**", "**/node_modules/**"],
        },
      },
      { test: { ...shared, name: "slow", include: SLOW } },
      {
        test: {
          ...shared,
          name: "forges",
          include: ["test/forges/*.test.js"],
          globalSetup: [shared.globalSetup, "test/forges/gitea-server.js"],
        },
      },
      { test: { ...shared, name: "real", include: ["test/real/*.test.js"] } },
      {
        test: {
          ...shared,
          name: "stacks",
          include: ["test/stacks/toolchains/*.test.js"],
          testTimeout: 900_000,
          maxConcurrency: 2,
        },
      },
      // These tests must act within one of Ralph's own timeouts or grace periods, so they run one at a time.
      {
        test: { ...shared, name: "timing", include: ["test/timing/*.test.js"], maxWorkers: 1, maxConcurrency: 1 },
      },
      {
        test: {
          ...shared,
          name: "temporal",
          include: ["test/temporal/*.test.js"],
          globalSetup: [shared.globalSetup, "test/temporal/setup.js"],
          testTimeout: 300_000,
          maxConcurrency: 1,
        },
      },
    ],
  },
});
