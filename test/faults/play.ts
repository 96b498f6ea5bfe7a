import { messageOf } from '../../src/api/text.js';
import { pause } from '../../src/kube/backoff.js';
import { INJECTORS } from './injectors.js';
import { eventually, falseAlarms, falseRecoveries, leaks, untruths, wrongDeletions } from './invariants.js';
import { falsePages, loosePages, lostPages } from './pages.js';
import type { Rig } from './rig.js';
import { describeSchedule, Random, type FaultName, type Schedule, type Step } from './schedule.js';
import { World } from './world.js';

export interface Outcome {
  /** How many times each fault struck. */
  strikes: Partial<Record<FaultName, number>>;
  /** The test was too slow to keep the bystander's Lease alive, so its verdicts prove nothing. */
  bystanderLapsed: boolean;
  /** Empty if every invariant held. Otherwise what failed, and how to run it again. */
  report: string;
}

const TRIES = 4;

/** A run in which the bystander's Lease lapsed lacks one check, so it is repeated. One that failed never is. */
export async function play(rig: Rig, schedule: Schedule): Promise<Outcome> {
  for (let tries = 1; ; tries++) {
    const outcome = await playOnce(rig, schedule);
    if (outcome.report || !outcome.bystanderLapsed || tries === TRIES) return outcome;
  }
}

/** Runs one schedule from an empty cluster back to an empty cluster. */
async function playOnce(rig: Rig, schedule: Schedule): Promise<Outcome> {
  const world = new World(rig, schedule);
  const strikes: Outcome['strikes'] = {};
  const violations = new Set<string>();
  const note = (found: string[]) => found.forEach((violation) => violations.add(violation));
  const fail = (error: unknown) => note([messageOf(error)]);
  const earlierPages = rig.receiver.accepted.length;
  let began = new Date();

  const take = async (step: Step) => {
    await pause(step.atMs);
    note(falseAlarms(world));
    const subject = world.subjects[step.bundle]!;
    const random = new Random(step.seed);
    if ('deed' in step) await world.perform(step.deed, subject, random);
    else
      strikes[step.fault] = await INJECTORS[step.fault]({ rig, world, subject, random, forMs: step.forMs });
  };

  try {
    await prepare(rig, world);
    began = new Date();
    await Promise.all(schedule.steps.map((step) => take(step).catch(fail)));
    await eventually(() => untruths(rig, world)).catch(fail);
    note([...falseAlarms(world), ...falseRecoveries(world), ...(await wrongDeletions(world))]);
    await eventually(() => lostPages(rig)).catch(fail);
    note([...world.sentry.violations, ...(await falsePages(rig, world, earlierPages))]);
    await world.removeBundles();
    await eventually(() => loosePages(rig));
    await eventually(() => leaks(rig));
    note(falseAlarms(world));
  } catch (error) {
    fail(error);
  }
  await world.close().catch(fail);
  if (!rig.controller.running()) note(['the controller exited']);

  const report = violations.size > 0 ? describeFailure(rig, schedule, began, [...violations]) : '';
  if (report) {
    for (const replica of rig.replicas) await rig.stopReplica(replica, 'SIGKILL');
    await rig.startReplica();
  }
  rig.proxy.calls.length = 0;
  return { strikes, bystanderLapsed: world.bystander.lapsed, report };
}

/** Every bundle is Healthy, and then the casualty is Broken. */
async function prepare(rig: Rig, world: World): Promise<void> {
  await world.populate();
  await eventually(() => untruths(rig, world));
  await world.markWitnessed();
  await world.perform('break', world.casualty, new Random(0));
  await eventually(() => untruths(rig, world));
}

function describeFailure(rig: Rig, schedule: Schedule, began: Date, violations: string[]): string {
  return [
    ...violations,
    `\nRun it again with: FAULT_SEED=${schedule.seed} FAULT_SCHEDULES=1 npm run test:faults`,
    `\nThe schedule, from ${began.toISOString()}:\n${describeSchedule(schedule)}`,
    `\nThe controller's log:\n${rig.logsSince(began)}`,
  ].join('\n');
}
