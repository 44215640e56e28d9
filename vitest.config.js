import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/rig/build.ts'],
    setupFiles: ['test/rig/seed.ts'],
    // Deadlines only catch a hang: no test asserts on time.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // Tests also wait, for tmux, disks and deadlines, so two cores have room for more than two.
    maxWorkers: 4,
  },
});
