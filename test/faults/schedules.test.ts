import { beforeAll, expect, it } from 'vitest';
import { useCluster } from '../support/cluster.js';
import { play, type Outcome } from './play.js';
import { Rig } from './rig.js';
import { drawSchedule, FAULTS } from './schedule.js';

function setting(name: string, fallback: number): number {
  const text = process.env[name] ?? String(fallback);
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${name} must be a positive whole number, not "${text}"`);
  return Number(text);
}

const first = setting('FAULT_SEED', 1);
const seeds = Array.from({ length: setting('FAULT_SCHEDULES', FAULTS.length) }, (_, index) => first + index);
const workers = Math.min(setting('FAULT_WORKERS', 4), seeds.length);
const clusters = Array.from({ length: workers }, () => useCluster({ controlPlaneOnly: true }));
const outcomes = new Map<number, Promise<Outcome>>();
let rigs: Rig[];

// Every schedule is queued at once, and is played by the first rig to come free. The tests only collect the outcomes.
beforeAll(async () => {
  rigs = await Promise.all(clusters.map((cluster) => Rig.start(cluster)));
  const waiting: ((rig: Rig) => void)[] = [];
  // In each round of the faults, those that last longest have the highest turns, and are started first. The rounds stay
  // in order, so that no test waits long for its outcome.
  const roundOf = (seed: number) => Math.floor((seed - first) / FAULTS.length);
  for (const seed of seeds.toSorted((a, b) => roundOf(a) - roundOf(b) || b - a)) {
    const turn = new Promise<Rig>((resolve) => waiting.push(resolve));
    outcomes.set(
      seed,
      turn.then((rig) => play(rig, drawSchedule(seed)).finally(() => waiting.shift()?.(rig))),
    );
  }
  for (const rig of rigs) waiting.shift()?.(rig);
});

// Concurrent, so that a controller which a schedule starts is not taken for the current test's own.
it.concurrent.for(seeds)('keeps to the truth through schedule %i', { timeout: 600_000 }, async (seed) => {
  const { report } = await outcomes.get(seed)!;
  expect(report.length, report).toBe(0);
});

it('was struck by every fault that had its turn', { timeout: 600_000 }, async () => {
  const played = await Promise.all(outcomes.values());
  const due = seeds.map((seed) => FAULTS[seed % FAULTS.length]!);
  // A fault can miss, as when no write comes its way. It then gets up to three more turns.
  const later = Array.from({ length: 3 * FAULTS.length }, (_, index) => first + seeds.length + index);
  for (const seed of later) {
    const fault = FAULTS[seed % FAULTS.length]!;
    if (!due.includes(fault) || played.some(({ strikes }) => strikes[fault])) continue;
    const outcome = await play(rigs[0]!, drawSchedule(seed));
    expect(outcome.report.length, outcome.report).toBe(0);
    played.push(outcome);
  }
  const strikes = FAULTS.map((fault) => ({
    fault,
    schedules: played.filter((outcome) => outcome.strikes[fault]).length,
    strikes: played.reduce((sum, outcome) => sum + (outcome.strikes[fault] ?? 0), 0),
  }));
  const lapses = played.filter(({ bystanderLapsed }) => bystanderLapsed).length;
  console.table(strikes);
  console.log(`The test let the bystander's Lease lapse in ${lapses} of ${played.length} schedules.`);
  expect(strikes.filter(({ fault, schedules }) => due.includes(fault) && schedules === 0)).toEqual([]);
});
