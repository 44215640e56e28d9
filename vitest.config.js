import { defineConfig } from 'vitest/config';

/** These replace a module or keep a browser open, so each needs a process of its own. The rest share processes, which saves a tenth of the time. */
const ISOLATED = [
  'test/page/*.test.ts',
  'test/verify/{retries,setup}.test.ts',
  'test/worktree/ignored-artifacts.test.ts',
];

const everyTest = {
  setupFiles: ['test/rig/setup.ts'],
  // Deadlines only catch a hang: no test asserts on time.
  testTimeout: 300_000,
  hookTimeout: 300_000,
  env: { TZ: 'UTC' },
};

export default defineConfig({
  test: {
    globalSetup: ['test/rig/build.ts'],
    // Tests also wait, for tmux, disks and deadlines, so two cores have room for more than two.
    maxWorkers: 4,
    projects: [
      {
        test: {
          ...everyTest,
          name: 'shared',
          include: ['test/**/*.test.ts'],
          exclude: [...ISOLATED, '**/node_modules/**'],
          isolate: false,
        },
      },
      { test: { ...everyTest, name: 'isolated', include: ISOLATED } },
    ],
  },
});
