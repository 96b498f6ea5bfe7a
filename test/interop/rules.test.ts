import { expect, test } from 'vitest';
import { alertRules, promtool, RULES_FILE } from '../support/prometheus.js';
import { expand, incidentsOf, seriesOf, unitTest } from './series.js';

const FLAPS = '1h 1b 1h 1b 1h 1b';

/**
 * A name, each pod's minutes, and the minutes in which each alert fires (`F`). BundleIncident fires with
 * BundleBroken, and no other alert may fire. These controllers export no incidents.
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

test('promtool accepts the rules', () => {
  const { code, output } = promtool(['check', 'rules', '--lint-fatal', RULES_FILE]);
  expect(code, output).toBe(0);
});

test('every alert fires in some scenario', () => {
  const covered = new Set(SCENARIOS.flatMap(([, , firing]) => Object.keys(firing)));
  covered.add('BundleIncident').add('BundleNotificationsFailing');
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
      summary: 'Application shop is Broken: worker-1 is down.',
      description:
        'Deployment shop/api is Broken. PersistentVolume data is Broken. Job shop/migrate is Broken. ' +
        'The root cause is NodeDown, at Node worker-1. For the cause, run: kubectl bd explain shop',
      runbook: 'docs/reference/alerting.md#bundlebroken',
      runbook_url: 'docs/reference/alerting.md#bundlebroken',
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

/** Every label of the alerts that `ALERT SEVERITY INCIDENT` stands for. With no incident it is the fallback. */
function labelsOf(key: string) {
  const [alert, severity, incident] = key.split(' ');
  const cause = `root_cause="NodeDown/Node//${incident ?? 'worker-1'}"`;
  const about = incident ? [`incident="${incident}"`, cause] : [];
  const labels = (name: string, ...more: string[]) =>
    `ALERTS{alertname="${name}", alertstate="firing", name="shop", namespace="shop", label_team="web", ${more.join(', ')}}`;
  const reason = alert === 'BundleInstallFailed' ? ['reason="InstallFailed"'] : [];
  const own = labels(alert!, `severity="${severity}"`, ...about, ...reason);
  if (alert !== 'BundleBroken') return [own];
  const grouped = incident ? [...about, `incident_severity="${severity}"`] : [cause];
  return [own, labels('BundleIncident', 'severity="info"', 'reason="NodeDown"', ...grouped)];
}

const [CRITICAL, WARNING, FALLBACK] = [
  'BundleBroken critical one',
  'BundleBroken warning one',
  'BundleBroken critical',
];
const SECOND = 'BundleBroken critical two';

/** A name, each pod's minutes and incidents, and the minutes in which each alert fires with unchanged labels. */
const INCIDENTS: [string, [string, Record<string, string>][], Record<string, string>][] = [
  [
    'an outage is critical as soon as it opens',
    [['1h 5b 2h', { one: '3- 3o 2-' }]],
    { [CRITICAL]: '3- 3F 2-' },
  ],
  ["the controller's wait is the only one", [['8b', { one: '8-' }]], {}],
  ['a failure with no outage is a warning', [['6b', { one: '2- 4b' }]], { [WARNING]: '2- 4F' }],
  ['a warning turns critical', [['6b', { one: '1- 2b 3o' }]], { [WARNING]: '1- 2F 3-', [CRITICAL]: '3- 3F' }],
  [
    'Impaired turns into an outage',
    [['3i 3b', { one: '3i 3o' }]],
    { 'BundleImpaired warning one': '3F 3-', [CRITICAL]: '3- 3F' },
  ],
  [
    'a second failure is a second alert',
    [['8b', { one: '8o', two: '4- 2o 2-' }]],
    { [CRITICAL]: '8F', [SECOND]: '4- 2F 2-' },
  ],
  [
    'of two that open together the critical is first',
    [['4b', { one: '4b', two: '4o' }]],
    { [WARNING]: '1- 3F', [SECOND]: '4F' },
  ],
  [
    'short spells are one alert, and no flapping',
    [[`${FLAPS} ${FLAPS} 10h`, { one: '3- 1o 1e 1o 1e 1o 1e 1o 1e 1o 10-' }]],
    { [CRITICAL]: '3- 9F 10-' },
  ],
  [
    'spells too far apart for an incident are flapping',
    [[`${FLAPS} 1h 1b 6h`, { one: '14-' }]],
    { 'BundleFlapping warning': '12- 2F' },
  ],
  ['a refined cause and a new team change nothing', [['2b 4c', { one: '2o 4r' }]], { [CRITICAL]: '6F' }],
  [
    'a change of leader changes nothing',
    [
      ['2b 9.', { one: '2o 9.' }],
      ['4s 5c 2h', { one: '7. 2r 2-' }],
    ],
    { [CRITICAL]: '9F 2-' },
  ],
  [
    'two leaders that disagree are one alert',
    [
      ['3b 2s', { one: '3o 2.' }],
      ['2s 3b', { one: '2. 1b 2o' }],
    ],
    { [CRITICAL]: '5F' },
  ],
  [
    'another shard exports the incident',
    [
      ['5B', { one: '5.' }],
      ['5N', { one: '1- 4o' }],
    ],
    { [CRITICAL]: '1- 4F' },
  ],
  [
    "an incident waits for another shard's labels",
    [
      ['1. 4B', { one: '5.' }],
      ['5N', { one: '5o' }],
    ],
    { [CRITICAL]: '1- 4F' },
  ],
  ['an incident outlives its bundle', [['2b 4n', { one: '4o 2-' }]], { [CRITICAL]: '4F 2-' }],
  ['a silence holds an incident back', [['3q 2b 2q 2n', { one: '9o' }]], { [CRITICAL]: '3- 2F 4-' }],
  [
    'a failed install is told once',
    [['12f 2b', { one: '10- 4f' }]],
    { 'BundleInstallFailed warning one': '10- 4F' },
  ],
  ['Unknown is told once', [['18u', { one: '15- 3u' }]], { 'BundleHealthUnknown warning one': '15- 3F' }],
  ['Impaired is told once', [['63i', { one: '60- 3i' }]], { 'BundleImpaired warning one': '60- 3F' }],
  [
    'an upgrade repeats no page, and hides no later one',
    [['10b 2h', { one: '4. 1- 5o 2-', two: '4. 3- 3o 2-' }]],
    { [FALLBACK]: '2- 8F 2-', [SECOND]: '7- 3F 2-' },
  ],
  [
    'a page from before an upgrade lasts through spells',
    [['5b 1h 2b 2h', { one: '4. 1o 1e 2o 2-' }]],
    { [FALLBACK]: '2- 6F 2-' },
  ],
  [
    'a warning from before an upgrade pages when it turns critical',
    [['9b', { one: '4. 2b 3o' }]],
    { [FALLBACK]: '2- 4F 3-', [CRITICAL]: '6- 3F' },
  ],
  [
    'verdicts page again when incidents are no longer exported',
    [['3h 5b', { one: '2- 6.' }]],
    { [FALLBACK]: '5- 3F' },
  ],
  [
    'an incident is kept for 15 minutes after a downgrade',
    [['20b', { one: '2o 18.' }]],
    { [CRITICAL]: '16F 4-', [FALLBACK]: '18- 2F' },
  ],
];

test.for(INCIDENTS)('incidents: %s', ([, pods, firing]) => {
  const { code, output } = unitTest({
    input_series: pods.flatMap(([minutes, incidents], index) => [
      ...seriesOf(`pod-${index}`, expand(minutes)),
      ...incidentsOf(`pod-${index}`, incidents),
    ]),
    promql_expr_test: Array.from(expand(pods[0]![0]), (_, minute) => ({
      expr: 'ALERTS{alertstate="firing"}',
      eval_time: `${minute}m`,
      exp_samples: Object.entries(firing)
        .filter(([, runs]) => expand(runs)[minute] === 'F')
        .flatMap(([key]) => labelsOf(key))
        .map((labels) => ({ labels, value: 1 })),
    })),
  });
  expect(code, output).toBe(0);
});

test('an incident alerts though its bundle is never scraped', () => {
  const { code, output } = unitTest({
    input_series: incidentsOf('pod-0', { one: '3o' }),
    promql_expr_test: [
      {
        expr: 'count by (name, severity) (ALERTS{alertname="BundleBroken", alertstate="firing"})',
        eval_time: '1m',
        exp_samples: [{ labels: '{name="shop", severity="critical"}', value: 1 }],
      },
    ],
  });
  expect(code, output).toBe(0);
});

test("one cluster's incidents do not turn off another's fallback", () => {
  const { code, output } = unitTest({
    input_series: [
      ...['old', 'new'].flatMap((name) => seriesOf('pod-0', 'bbbb', `, cluster="${name}"`)),
      ...incidentsOf('pod-0', { one: '4o' }, ', cluster="new"'),
    ],
    promql_expr_test: [
      {
        expr: 'count by (cluster, incident) (ALERTS{alertname="BundleBroken", alertstate="firing"})',
        eval_time: '3m',
        exp_samples: ['{cluster="old"}', '{cluster="new", incident="one"}'].map((labels) => ({
          labels,
          value: 1,
        })),
      },
    ],
  });
  expect(code, output).toBe(0);
});

test("an incident's alerts give its present cause in words", () => {
  const labels = {
    name: 'shop',
    namespace: 'shop',
    label_team: 'web',
    incident: 'one',
    root_cause: 'NodeDown/Node//one',
  };
  const alert = (alertname: string, more: object, summary: string, description: string) => {
    const runbook = `docs/reference/alerting.md#${alertname.toLowerCase()}`;
    const exp_annotations = {
      summary,
      description: `${description} For the cause, run: kubectl bd explain shop`,
      runbook,
      runbook_url: runbook,
    };
    return {
      eval_time: '2m',
      alertname,
      exp_alerts: [{ exp_labels: { ...labels, ...more }, exp_annotations }],
    };
  };
  const { code, output } = unitTest({
    input_series: [...seriesOf('pod-0', 'bbb'), ...incidentsOf('pod-0', { one: 'orr' })],
    alert_rule_test: [
      alert(
        'BundleBroken',
        { severity: 'critical' },
        'Application shop is Broken: one is NodeCordoned.',
        'The root cause is NodeCordoned, at Node one.',
      ),
      alert(
        'BundleIncident',
        { severity: 'info', incident_severity: 'critical', reason: 'NodeDown' },
        'one is NodeCordoned',
        'Application shop is Broken.',
      ),
    ],
  });
  expect(code, output).toBe(0);
});

test('five evictions of one second are not flapping, even if a scrape meets each', () => {
  const installed = (reason: string) =>
    `bundle_health_condition{name="shop", type="Installed", reason="${reason}"}`;
  const fiveTimes = (values: (count: number) => string) => [0, 1, 2, 3, 4].map(values).join(' ');
  const { code, output } = unitTest({
    interval: '15s',
    input_series: [
      { series: installed('InstallationSucceeded'), values: `${fiveTimes(() => '1 1 1 stale')} 1x60` },
      { series: installed('InstallationBroken'), values: `${fiveTimes(() => 'stale stale stale 1')} stale` },
      {
        series: 'bundle_health_transitions_total{name="shop", to="Broken"}',
        values: `${fiveTimes((count) => `${count}x2 ${count + 1}`)} 5x60`,
      },
    ],
    promql_expr_test: [
      { expr: 'count_over_time(ALERTS{alertname="BundleFlapping"}[1h])', eval_time: '20m', exp_samples: [] },
    ],
  });
  expect(code, output).toBe(0);
});

test.for<[string, Record<string, string>, string]>([
  ['refuses', { refused: '0 0 1x70' }, '4- 58F 3-'],
  ['refuses before the first scrape', { refused: '_ _ 1x70' }, '4- 58F 3-'],
  ['keeps failing, and then works', { retried: '0+1x20 20x5', sent: '0x20 1x5' }, '16- 5F 3-'],
  ['fails once', { retried: '0 1x30', sent: '0x31' }, '30-'],
  ['fails now and then', { retried: '0+1x30', sent: '0+1x30' }, '30-'],
])('a receiver that %s', ([, results, runs]) => {
  const { code, output } = unitTest({
    input_series: Object.entries(results).map(([result, values]) => ({
      series: `bundle_health_notifications_total{receiver="chat", result="${result}"}`,
      values,
    })),
    promql_expr_test: Array.from(expand(runs), (letter, minute) => ({
      expr: 'count by (receiver) (ALERTS{alertname="BundleNotificationsFailing", alertstate="firing"})',
      eval_time: `${minute}m`,
      exp_samples: letter === 'F' ? [{ labels: '{receiver="chat"}', value: 1 }] : [],
    })),
  });
  expect(code, output).toBe(0);
});
