import { defineConfig } from 'vitest/config';

/** Apart from the other suites, since it runs only inside the namespaces that harness/main.ts makes. */
export default defineConfig({
  test: {
    include: ['test/nodes/*.test.ts'],
    globalSetup: ['test/nodes/harness/setup.ts'],
    reporters: ['verbose'],
    // The tests mostly wait for the kubelet's back-off, so all of them run at once.
    maxWorkers: 12,
    maxConcurrency: 50,
    testTimeout: 480_000,
    hookTimeout: 480_000,
    expect: { poll: { timeout: 180_000, interval: 500 } },
  },
});
