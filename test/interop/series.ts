import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { stringify } from 'yaml';
import { promtool, RULES_FILE } from '../support/prometheus.js';

// Made-up series of the controller's metrics, and the `promtool test rules` that runs queries on them.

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
export const expand = (runs: string) =>
  runs.replace(/(\d+)(\D) ?/g, (_, count, letter) => letter.repeat(Number(count)));

/**
 * What one pod exports, from one letter a minute: a leader with the bundle in one of STATES, a leader with no
 * bundle (`n`), a standby (`s`), or a failed scrape (`.`), which is a restart. A capital is the same from a shard,
 * whose leader may also report the bundle as unhandled (`L`) or as left to another shard (`O`).
 */
export function seriesOf(instance: string, minutes: string, target = '') {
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

/** An incident's level, severity and reason. `r` is `o` with a refined cause, and `e` is `o` between two spells. */
const LEVELS: Record<string, string[]> = {
  o: ['Outage', 'critical', 'NodeDown'],
  e: ['Outage', 'critical', 'NodeDown'],
  r: ['Outage', 'critical', 'NodeCordoned'],
  b: ['Broken', 'warning', 'NodeDown'],
  i: ['Impaired', 'warning', 'NodeDown'],
  u: ['Unknown', 'warning', 'NodeDown'],
  f: ['InstallFailed', 'warning', 'NodeDown'],
};

/** From one letter a minute for each incident: one of LEVELS, not open (`-`), or no list of incidents (`.`). */
export function incidentsOf(instance: string, incidents: Record<string, string>, target = '') {
  const samples = new Map<string, string[]>();
  for (const [incident, runs] of Object.entries(incidents)) {
    const letters = expand(runs).split('');
    letters.forEach((letter, minute) => {
      const add = (metric: string, labels: string) => {
        const series = `${metric}{job="bundle-health", instance="${instance}"${target}${labels}}`;
        samples.set(series, (samples.get(series) ?? letters.map(() => 'stale')).with(minute, '1'));
      };
      if (letter !== '.') add('bundle_health_incidents_open', '');
      if (!LEVELS[letter]) return;
      const [level, severity, reason] = LEVELS[letter];
      const cause = `reason="${reason}", kind="Node", object="${incident}", summary="${incident} is ${reason}"`;
      add('bundle_health_incident_info', `, incident="${incident}", level="${level}", ${cause}`);
      if (letter !== 'e')
        add('bundle_health_incident', `, incident="${incident}", name="shop", severity="${severity}"`);
    });
  }
  return [...samples].map(([series, values]) => ({ series, values: values.join(' ') }));
}

export function unitTest(body: object) {
  const file = join(directory, 'test.yaml');
  const tests = [{ interval: '1m', ...body }];
  writeFileSync(file, stringify({ rule_files: [RULES_FILE], evaluation_interval: '1m', tests }));
  return promtool(['test', 'rules', file]);
}
