import { TestRunner } from 'vitest';
import {
  spawnController,
  type ControllerOptions,
  type ControllerProcess,
} from '../../src/sandbox/controller.js';
import type { TestCluster } from './cluster.js';

export type { ControllerOptions, ControllerProcess };

/**
 * Starts the built `bundle-health run`; await `ready()` before relying on it. It is killed when the test that
 * started it ends or, if a hook or a concurrent test started it, with the cluster.
 */
export async function startController(cluster: TestCluster, options?: ControllerOptions) {
  const test = TestRunner.getCurrentTest();
  const controller = await spawnController(cluster, options);
  const kill = async () => {
    await controller.stop('SIGKILL');
  };
  cluster.defer(kill);
  if (test && !test.concurrent) test.context.onTestFinished(kill);
  return controller;
}
