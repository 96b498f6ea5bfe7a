import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { alertRules, promtool, RULES_FILE } from '../support/prometheus.js';

const directory = mkdtempSync(join(tmpdir(), 'bundle-health-rules-'));
afterAll(() => rmSync(directory, { recursive: true }));

/**
 * The `Installed` and `Healthy` conditions of the bundle, as `status/reason`. `c` is `b` with another cause and
 * another team, `q` is `b` during a silence, and `w` is `h` while a status cannot be written.
 */
const STATES: Record<string, string[]> = {
  h: ['True/InstallationSucceeded', 'True/Healthy'],
  w: ['True/InstallationSucceeded', 'True/Healthy'],
  i: ['True/InstallationSucceeded', 'True/Impaired'],
  p: ['True/InstallationSucceeded', 'Unknown/Progressing'],
  u: ['True/InstallationSucceeded', 'Unknown/ProbeError'],
  v: ['True/InstallationSucceeded', 'Unknown/ObjectLookupFailure'],
  b: ['False/InstallationBroken', 'False/Unhealthy'],
  x: ['False/InstallationBroken', 'Unknown/ObjectLookupFailure'],
  c: ['False/InstallationBroken', 'False/Unhealthy'],
  q: ['False/InstallationBroken', 'False/Unhealthy'],
  f: ['False/InstallFailed', 'Unknown/NotInstalled'],
  g: ['False/UpgradeFailed', 'True/Healthy'],
};

/** `3b 2.` is `bbb..`. */
const expand = (runs: string) =>
  runs.replace(/(\d+)(\D) ?/g, (_, count, letter) => letter.repeat(Number(count)));

/**
 * What one pod exports, from one letter a minute: a leader with the bundle in one of STATES, a leader with no
 * bundle (`n`), a standby (`s`), or a failed scrape (`.`), which is a restart. A capital is the same from a shard,
 * whose leader may also report the bundle as unhandled (`L`) or as left to another shard (`O`).
 */
function seriesOf(instance: string, minutes: string, target = '') {
  const samples = new Map<string, number[]>();
  let started = -3600;
  let breaks = 0;
  let previous: string | undefined;
  minutes.split('').forEach((written, minute) => {
    const letter = written.toLowerCase();
    const add = (metric: string, labels: string, value: number) => {
      const series = `${metric}{job="bundle-health", instance="${instance}"${target}${labels}}`;
      samples.set(series, Object.assign(samples.get(series) ?? [], { [minute]: value }));
    };
    if (letter === '.') {
      [started, breaks] = [minute * 60 + 50, 0];
      return;
    }
    add('process_start_time_seconds', '', started);
    add('bundle_health_leader', '', Number(letter !== 's'));
    add('bundle_health_unwritten_statuses', '', Number(letter === 'w'));
    if (written !== letter) add('bundle_health_shard_info', `, lease="${instance}"`, 1);
    if (written === 'L') add('bundle_health_unhandled', ', name="shop"', 1);
    if (written === 'O') add('bundle_health_shard_overlap', `, lease="${instance}"`, 1);
    if (!STATES[letter]) return;
    STATES[letter].forEach((condition, index) => {
      const [status, reason] = condition.split('/');
      const type = ['Installed', 'Healthy'][index];
      add(
        'bundle_health_condition',
        `, name="shop", type="${type}", status="${status}", reason="${reason}"`,
        1,
      );
    });
    const broken = STATES[letter][0] === 'False/InstallationBroken';
    const team = letter === 'c' ? 'other' : 'web';
    add('bundle_health_info', `, name="shop", namespace="shop", label_team="${team}"`, 1);
    add('bundle_health_silenced', ', name="shop"', Number(letter === 'q'));
    if (broken) {
      const [reason, words] = letter === 'c' ? ['NodeCordoned', 'cordoned'] : ['NodeDown', 'down'];
      add('bundle_health_root_cause', `, name="shop", reason="${reason}", kind="Node", object="worker-1"`, 1);
      add('bundle_health_root_cause_info', `, name="shop", summary="worker-1 is ${words}"`, 1);
    }
    if (letter === 'b' && previous && !'bcq'.includes(previous)) breaks++;
    previous = letter;
    add('bundle_health_transitions_total', ', name="shop", to="Broken"', breaks);
  });
  return [...samples].map(([series, values]) => ({
    series,
    values: Array.from(minutes, (_, minute) => values[minute] ?? 'stale').join(' '),
  }));
}

const FLAPS = '1h 1b 1h 1b 1h 1b';

/**
 * A name, each pod's minutes, and the minutes in which each alert fires (`F`). BundleIncident fires with
 * BundleBroken, and no other alert may fire.
 */
const SCENARIOS: [string, string[], Record<string, string>][] = [
  ['healthy and progressing bundles are quiet', ['10h 70p', '80s'], {}],
  ['an outage fires, and its end resolves', ['2h 5b 3h'], { BundleBroken: '4- 3F 3-' }],
  ['an outage as short as a restart is quiet', ['2h 2b 6h'], {}],
  ['Unknown does not resolve an outage', ['4b 4x 2h'], { BundleBroken: '2- 6F 2-' }],
  ['deleting a Broken bundle resolves', ['4b 4n'], { BundleBroken: '2- 2F 4-' }],
  ['a deleted bundle does not return with a change of leader', ['1b 2n 7.', '7s 3n'], {}],
  ['a change of leader does not resolve', ['4b 8.', '7s 3b 2h'], { BundleBroken: '2- 8F 2-' }],
  ['a change of leader does not restart the wait', ['1b 5.', '2s 4b'], { BundleBroken: '2- 4F' }],
  ['a change of leader does not bring back a short outage', ['1h 2b 1h 8.', '8s 4h'], {}],
  ['two leaders in one scrape are one alert', ['5b 3s', '3s 5b'], { BundleBroken: '2- 6F' }],
  ['a new leader that has not listed yet does not resolve', ['4b 2. 1n 3b'], { BundleBroken: '2- 8F' }],
  [
    'a change of cause neither restarts the wait nor resolves',
    ['1b 1c 2b 2c 2h'],
    { BundleBroken: '2- 4F 2-' },
  ],
  ['a silenced bundle is quiet, and pages when the silence ends', ['6q 4b'], { BundleBroken: '8- 2F' }],
  ['a silence ends a page', ['4b 4q'], { BundleBroken: '2- 2F 4-' }],
  ['a silence outlasts a change of leader', ['3q 7.', '7s 3q'], {}],
  ['a silence covers flapping', [`${FLAPS} 1h 1b 10q`], {}],
  ['a failed install', ['12f 2h'], { BundleInstallFailed: '10- 2F 2-' }],
  ['a failed upgrade, across leaders', ['11g 7.', '14s 2g 2h'], { BundleInstallFailed: '10- 6F 2-' }],
  ['an install that succeeds on a retry is quiet', ['9f 5h'], {}],
  ['Impaired for an hour, across leaders', ['61i 7.', '64s 2i 2h'], { BundleImpaired: '60- 6F 2-' }],
  ['Unknown for any reason, across leaders', ['8u 8v 7.', '19s 2u 2h'], { BundleHealthUnknown: '15- 6F 2-' }],
  ['four outages in an hour', [`${FLAPS} 1h 1b 60h`], { BundleFlapping: '12- 49F 7-' }],
  ['outages count across leaders', [`${FLAPS} 1h 13.`, '9s 1h 1b 10h'], { BundleFlapping: '15- 5F' }],
  ['a restart is not a fourth outage', [`${FLAPS} 1h 2. 10h`], {}],
  [
    'a change of leader does not end flapping',
    [`${FLAPS} 1h 1b 6h 6.`, '17s 3h'],
    { BundleFlapping: '12- 8F' },
  ],
  ['deleting a bundle ends its flapping', [`${FLAPS} 1h 1b 6h 2n`], { BundleFlapping: '12- 2F 2-' }],
  ['a status that cannot be written', ['2h 1w 1h 4w 2h'], { BundleStatusStale: '6- 2F 2-' }],
  ['a move between shards does not resolve', ['4B 6N', '5N 3B 2H'], { BundleBroken: '2- 6F 2-' }],
  ["a change of one shard's leader does not resolve", ['4B 6.', '5S 5B', '10N'], { BundleBroken: '2- 8F' }],
  ['deleting a Broken bundle resolves under shards', ['4B 4N', '8N'], { BundleBroken: '2- 3F 3-' }],
  ['a mistyped shard label', ['2H 5L 2H', '2N 5L 2N'], { BundleUnhandled: '4- 3F 2-' }],
  [
    'a stopped shard does not resolve an outage',
    ['4B 22. 2B 2H', '5N 20L 5N'],
    { BundleBroken: '2- 26F 2-', BundleUnhandled: '7- 18F 5-' },
  ],
  ['shards that overlap', ['19H', '17O 2N'], { BundleShardsOverlap: '15- 2F 2-' }],
  ['no leader', ['2h 7s 2h', '11s'], { BundleHealthNoLeader: '7- 2F 2-' }],
  ['a crash loop', ['1h 2. 1s 2. 1s 2. 2h'], { BundleHealthNoLeader: '6- 3F 2-' }],
  ['no controller', ['2h 8. 2h'], { BundleHealthDown: '7- 3F 2-' }],
  [
    'with no controller an outage is held for 15 minutes',
    ['4b 20.'],
    { BundleBroken: '2- 16F 6-', BundleHealthDown: '9- 15F' },
  ],
];

function unitTest(body: object) {
  const file = join(directory, 'test.yaml');
  const tests = [{ interval: '1m', ...body }];
  writeFileSync(file, stringify({ rule_files: [RULES_FILE], evaluation_interval: '1m', tests }));
  return promtool(['test', 'rules', file]);
}

test('promtool accepts the rules', () => {
  const { code, output } = promtool(['check', 'rules', '--lint-fatal', RULES_FILE]);
  expect(code, output).toBe(0);
});

test('every alert fires in some scenario', () => {
  const covered = new Set(SCENARIOS.flatMap(([, , firing]) => Object.keys(firing)));
  covered.add('BundleIncident');
  expect(covered).toEqual(new Set(alertRules().map(({ alert }) => alert)));
});

test.for(SCENARIOS)('%s', ([, pods, firing]) => {
  const timelines = pods.map(expand);
  const { code, output } = unitTest({
    input_series: timelines.flatMap((minutes, index) => seriesOf(`pod-${index}`, minutes)),
    promql_expr_test: Array.from(timelines[0]!, (_, minute) => ({
      expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
      eval_time: `${minute}m`,
      exp_samples: Object.entries({ ...firing, BundleIncident: firing.BundleBroken ?? '' })
        .filter(([, runs]) => expand(runs)[minute] === 'F')
        .map(([alert]) => ({ labels: `{alertname="${alert}"}`, value: 1 })),
    })),
  });
  expect(code, output).toBe(0);
});

test('the page names three of the Broken objects, and no pod of the controller', () => {
  const findings = [
    'name="shop", verdict="Broken", kind="Deployment", namespace="shop", object="api"',
    'name="shop", verdict="Broken", kind="PersistentVolume", object="data"',
    'name="shop", verdict="Broken", kind="Job", namespace="shop", object="migrate"',
    'name="shop", verdict="Broken", kind="Deployment", namespace="shop", object="web"',
    'name="shop", verdict="Impaired", kind="Deployment", namespace="shop", object="cache"',
    'name="other", verdict="Broken", kind="Deployment", namespace="other", object="admin"',
  ].map((labels) => ({ series: `bundle_health_finding{${labels}}`, values: '1x3' }));
  const alert = {
    exp_labels: { name: 'shop', namespace: 'shop', label_team: 'web', severity: 'critical' },
    exp_annotations: {
      summary: 'Bundle shop is Broken: worker-1 is down.',
      description:
        'Deployment shop/api is Broken. PersistentVolume data is Broken. Job shop/migrate is Broken. ' +
        'The root cause is NodeDown, at Node worker-1. For the cause, run: kubectl bd explain shop',
      runbook: 'docs/alerting.md#bundlebroken',
      runbook_url: 'docs/alerting.md#bundlebroken',
    },
  };
  const { code, output } = unitTest({
    input_series: [...seriesOf('pod-0', 'bbbb'), ...findings],
    alert_rule_test: [{ eval_time: '3m', alertname: 'BundleBroken', exp_alerts: [alert] }],
  });
  expect(code, output).toBe(0);
});

test('an incident keeps the labels that it fired with, across a change of cause, team and leader', () => {
  const incident = (minute: number, reason: string, team: string) => ({
    expr: 'ALERTS{alertname="BundleIncident"}',
    eval_time: `${minute}m`,
    exp_samples: [
      {
        labels:
          'ALERTS{alertname="BundleIncident", alertstate="firing", severity="info", name="shop", namespace="shop", ' +
          `label_team="${team}", reason="${reason}", root_cause="${reason}/Node//worker-1"}`,
        value: 1,
      },
    ],
  });
  const { code, output } = unitTest({
    input_series: [
      ...seriesOf('pod-0', expand('1b 1c 1b 2c 10.')),
      ...seriesOf('pod-1', expand('7s 2c 2h 4c')),
    ],
    promql_expr_test: [
      ...[2, 3, 4, 5, 6, 7, 8].map((minute) => incident(minute, 'NodeDown', 'web')),
      incident(13, 'NodeCordoned', 'other'),
    ],
  });
  expect(code, output).toBe(0);
});

test('clusters that share a Prometheus are kept apart', () => {
  const clusters = { broken: '9b', healthy: '9h', silenced: '9q', leaderless: '1h 8s', lost: '1b 8.' };
  const firing = [
    ['BundleBroken', 'broken'],
    ['BundleIncident', 'broken'],
    ['BundleHealthNoLeader', 'leaderless'],
    ['BundleBroken', 'lost'],
    ['BundleIncident', 'lost'],
    ['BundleHealthDown', 'lost'],
  ];
  const { code, output } = unitTest({
    input_series: Object.entries(clusters).flatMap(([name, minutes]) =>
      seriesOf('pod-0', expand(minutes), `, cluster="${name}"`),
    ),
    promql_expr_test: [
      {
        expr: 'count by (alertname, cluster) (ALERTS{alertstate="firing"})',
        eval_time: '8m',
        exp_samples: firing.map(([alert, cluster]) => ({
          labels: `{alertname="${alert}", cluster="${cluster}"}`,
          value: 1,
        })),
      },
    ],
  });
  expect(code, output).toBe(0);
});
