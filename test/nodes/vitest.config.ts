import { defineConfig } from 'vitest/config';

const group = (name: string, files: string, groupOrder: number) => ({
  test: {
    name,
    include: [files],
    sequence: { groupOrder },
    maxWorkers: 12,
    maxConcurrency: 50,
    testTimeout: 480_000,
    hookTimeout: 480_000,
    expect: { poll: { timeout: 180_000, interval: 500 } },
  },
});

/** Apart from the other suites, since it runs only inside the namespaces that harness/main.ts makes. */
export default defineConfig({
  test: {
    // Those in last/ replace the controller that the others share.
    projects: [group('nodes', 'test/nodes/*.test.ts', 0), group('last', 'test/nodes/last/*.test.ts', 1)],
    globalSetup: ['test/nodes/harness/setup.ts'],
    reporters: ['verbose'],
    // The tests mostly wait for the kubelet's back-off, so all of them run at once.
    maxWorkers: 12,
  },
});
