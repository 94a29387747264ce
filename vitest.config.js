import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    maxWorkers: '100%',
    testTimeout: 120_000,
    // The tests run the built product as Node loads it, workers included.
    server: { deps: { external: [/\/dist\//] } },
  },
});
