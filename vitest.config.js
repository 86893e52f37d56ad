import { defineConfig } from "vitest/config";

// The timeouts only catch a hang. No test measures speed.
const shared = { testTimeout: 120_000, hookTimeout: 120_000, globalSetup: "test/support/tools.js", maxConcurrency: 3 };

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...shared,
          name: "main",
          include: ["test/**/*.test.js"],
          exclude: ["test/real/**", "test/temporal/**", "**/node_modules/**"],
        },
      },
      { test: { ...shared, name: "real", include: ["test/real/*.test.js"] } },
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
