import { defineConfig } from 'vitest/config';

const timeouts = {
  testTimeout: 120_000,
  hookTimeout: 300_000,
  expect: { poll: { timeout: 20_000 } },
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...timeouts,
          name: 'default',
          include: ['test/**/*.test.ts'],
          exclude: ['test/{external,dashboard}/**'],
        },
      },
      // These two need programs that npm cannot install. `.ci/run` installs them.
      { test: { ...timeouts, name: 'browser', include: ['test/dashboard/**/*.test.ts'] } },
      {
        test: {
          ...timeouts,
          name: 'external',
          include: ['test/external/**/*.test.ts'],
          fileParallelism: false,
          globalSetup: 'test/external/chat-servers.ts',
        },
      },
    ],
  },
});
