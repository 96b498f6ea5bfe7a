import { expect, test } from 'vitest';
import { monitoringFile } from '../support/prometheus.js';
import { incidentsOf, unitTest } from './series.js';

/** The queries of one of the dashboard's panels, for all bundles and a range of 20 minutes. */
function queriesOf(title: string): string[] {
  const { targets } = monitoringFile('dashboard.json').panels.find(
    (panel: any) => panel.title === title && panel.targets,
  );
  return targets.map(({ expr }: any) =>
    expr.replaceAll('$bundle', '.+').replaceAll('$__range_s', '1200').replaceAll('$__range', '20m'),
  );
}

test('the dashboard lists open incidents', () => {
  const labels = '{incident="one", severity="critical", level="Outage", summary="one is NodeDown"}';
  const { code, output } = unitTest({
    input_series: ['pod-0', 'pod-1'].flatMap((pod) => incidentsOf(pod, { one: '2o', two: '1b 1-' })),
    promql_expr_test: [
      { expr: queriesOf('Open incidents')[0], eval_time: '1m', exp_samples: [{ labels, value: 1 }] },
    ],
  });
  expect(code, output).toBe(0);
});

test('the dashboard never counts time that was not watched as uptime', () => {
  // Available, seconds down, and not watched. The bundle `old` exports no bundle_health_outage.
  const columns = [
    { gap: 0.5, blind: 1 },
    { gap: 300, blind: 0 },
    { gap: 0.5, blind: 0.75, old: 1 },
  ];
  const healthy = (name: string, reason: string) =>
    `bundle_health_condition{name="${name}", type="Healthy", reason="${reason}"}`;
  const { code, output } = unitTest({
    input_series: [
      { series: 'bundle_health_outage{name="gap", instance="a"}', values: '_ 0x3' },
      { series: 'bundle_health_outage{name="gap", instance="b"}', values: '_x16 1x4' },
      { series: 'bundle_health_outage{name="blind"}', values: '_ 0x19' },
      { series: healthy('blind', 'ProbeError'), values: '_x6 1x14' },
      { series: healthy('old', 'Healthy'), values: '1x20' },
    ],
    promql_expr_test: queriesOf('Availability').map((expr, column) => ({
      expr,
      eval_time: '20m',
      exp_samples: Object.entries(columns[column]!).map(([name, value]) => ({
        labels: `{name="${name}"}`,
        value,
      })),
    })),
  });
  expect(code, output).toBe(0);
});
