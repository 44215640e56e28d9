import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/rig/build.ts'],
    setupFiles: ['test/rig/seed.ts'],
    // Deadlines only catch a hang: no test asserts on time.
    testTimeout: 120_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
  },
});
