import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/sandbox/package.js';
import { startChild } from '../../src/sandbox/process.js';
import type { TestCluster } from '../support/cluster.js';

/** Starts the built `ui` until the test ends, and gives the URL on its first line. */
export async function startUi(
  cluster: TestCluster,
  args: string[] = [],
  main = packagePath('dist/cli/main.js'),
) {
  const child = await startChild(process.execPath, [main, 'ui', '--no-open', ...args], {
    env: cluster.env,
    logFile: join(cluster.directory, `ui-${randomUUID()}.log`),
  });
  onTestFinished(async () => {
    await child.stop('SIGKILL');
  });
  await expect.poll(() => child.logs()).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\S+\n/);
  return { ...child, url: child.logs().split('\n')[0]! };
}
