import { createHash } from 'node:crypto';
import { stringify } from 'yaml';

// A made-up chart with the shape of a large public one: five components and 42 objects, in about 200 KB of YAML.
// Its text is drawn from a seed, so that no two releases are alike and a record compresses as a real one does.

const COMPONENTS = ['api', 'worker', 'gateway', 'scheduler', 'exporter'];
const WORDS = `account address admission alert archive audit backend backup batch broker bucket buffer cache
  certificate channel client cluster compaction connection consumer cursor database deadline dispatch domain endpoint
  event export failure feature filter gateway handler header history index ingest interval journal latency leader
  limit listener lookup member message metric mirror network offset partition payload policy pool producer proxy
  query queue quota region registry replica request retention retry route sample schema segment session shard
  snapshot socket storage stream tenant threshold timeout token topic trace upstream volume window`.split(
  /\s+/,
);

export const RULES = {
  group: 'monitoring.bench.test',
  version: 'v1',
  kind: 'AlertRule',
  plural: 'alertrules',
};

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

/** Words and numbers that depend only on the seed. */
class Text {
  private state: number;

  constructor(seed: string) {
    this.state = createHash('sha256').update(seed).digest().readUInt32BE();
  }

  number(below: number) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * below);
  }

  words(count: number, separator = ' ') {
    return times(count, () => WORDS[this.number(WORDS.length)]).join(separator);
  }

  hex(length: number) {
    return times(length, () => this.number(16).toString(16)).join('');
  }

  setting() {
    const forms = [
      () => String(this.number(10_000)),
      () => `${this.number(300)}s`,
      () => String(this.number(2) === 0),
      () => `https://${this.words(2, '.')}.svc:${8000 + this.number(999)}/${this.words(1)}`,
      () => this.words(2, '-'),
    ];
    return forms[this.number(forms.length)]!();
  }

  query() {
    return `sum by (${this.words(2, ', ')}) (rate(${this.words(3, '_')}_total{job="${this.words(1)}"}[5m]))`;
  }
}

function container(text: Text, name: string, owner: string, variables: number) {
  const probe = (path: string) => ({ httpGet: { path, port: 8080 }, periodSeconds: 5 + text.number(20) });
  return {
    name,
    image: `registry.example/${text.words(2, '/')}@sha256:${text.hex(64)}`,
    args: times(12, () => `--${text.words(2, '.')}=${text.setting()}`),
    env: times(variables, (index) => ({
      name: `${text.words(3, '_').toUpperCase()}_${index}`,
      ...(index % 4
        ? { value: text.setting() }
        : { valueFrom: { secretKeyRef: { name: owner, key: text.words(2, '-'), optional: true } } }),
    })),
    livenessProbe: probe('/healthz'),
    readinessProbe: probe('/readyz'),
    resources: { requests: { cpu: `${50 + text.number(400)}m`, memory: '128Mi' }, limits: { memory: '1Gi' } },
    securityContext: { allowPrivilegeEscalation: false, runAsNonRoot: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: [{ name: 'config', mountPath: `/etc/${text.words(1)}`, readOnly: true }],
  };
}

function componentOf(text: Text, release: string, component: string) {
  const name = `${release}-${component}`;
  const selector = { 'app.kubernetes.io/instance': release, 'app.kubernetes.io/component': component };
  const labels = { ...selector, 'app.kubernetes.io/managed-by': 'Helm', 'helm.sh/chart': 'platform-4.2.0' };
  const rbac = 'rbac.authorization.k8s.io';
  const object = (apiVersion: string, kind: string, body: object) => ({
    apiVersion,
    kind,
    metadata: { name, labels },
    ...body,
  });
  const section = () => `[${text.words(2, '.')}]\n# ${text.words(9)}\n`;
  const line = () => `${text.words(2, '_')} = ${text.setting()}\n`;
  return [
    object('v1', 'ServiceAccount', { automountServiceAccountToken: false }),
    object('v1', 'Secret', {
      data: Object.fromEntries(times(6, () => [text.words(2, '-'), btoa(text.hex(48))])),
    }),
    object('v1', 'ConfigMap', {
      data: { 'settings.ini': times(14, () => section() + times(8, line).join('')).join('\n') },
    }),
    object(`${rbac}/v1`, 'Role', {
      rules: times(8, () => ({
        apiGroups: [`${text.words(1)}.example`],
        resources: times(3, () => `${text.words(1)}s`),
        verbs: ['get', 'list', 'watch'],
      })),
    }),
    object(`${rbac}/v1`, 'RoleBinding', {
      roleRef: { apiGroup: rbac, kind: 'Role', name },
      subjects: [{ kind: 'ServiceAccount', name }],
    }),
    object('v1', 'Service', { spec: { clusterIP: 'None', selector, ports: [{ name: 'http', port: 8080 }] } }),
    object('apps/v1', 'Deployment', {
      spec: {
        replicas: 1,
        selector: { matchLabels: selector },
        template: {
          metadata: { labels, annotations: { 'checksum/config': text.hex(64) } },
          spec: {
            serviceAccountName: name,
            containers: [container(text, component, name, 62), container(text, 'sidecar', name, 12)],
            volumes: [{ name: 'config', configMap: { name } }],
          },
        },
      },
    }),
    object(`${RULES.group}/${RULES.version}`, RULES.kind, {
      spec: {
        rules: times(23, () => ({
          alert: text.words(3, '_'),
          expr: `${text.query()} > ${text.number(100)}`,
          for: `${1 + text.number(30)}m`,
          labels: { severity: text.number(3) ? 'warning' : 'critical' },
          annotations: { summary: `${text.words(6)}.`, description: `{{ $labels.pod }}: ${text.words(18)}.` },
        })),
      },
    }),
  ];
}

function dashboardOf(text: Text, name: string) {
  const panels = times(52, (id) => ({
    id,
    title: text.words(3),
    type: 'timeseries',
    gridPos: { h: 8, w: 12, x: (id % 2) * 12, y: id * 4 },
    targets: [{ expr: text.query(), legendFormat: `{{${text.words(1)}}}` }],
  }));
  const data = { 'dashboard.json': JSON.stringify({ uid: text.hex(12), panels }, null, 2) };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data };
}

/** Long strings are folded as `toYaml` folds them. Short lists are written in brackets, as authors write them. */
function yamlOf(value: object) {
  return stringify(value, { aliasDuplicateObjects: false, indentSeq: false, blockQuote: 'literal' }).replace(
    /verbs:\n +- get\n +- list\n +- watch/g,
    'verbs: ["get", "list", "watch"]',
  );
}

/** A release's objects, and the parts of its record that all its revisions share. */
export function renderChart(release: string) {
  const text = new Text(release);
  const objects = [
    ...COMPONENTS.flatMap((component) => componentOf(text, release, component)),
    ...times(2, (index) => dashboardOf(text, `${release}-dashboard-${index}`)),
  ];
  const files = objects.map((object) => ({
    name: `templates/${object.metadata.name.slice(release.length + 1)}/${object.kind.toLowerCase()}.yaml`,
    yaml: yamlOf(object),
  }));
  const template = (yaml: string) =>
    yaml.slice(0, 4000).replace(/(?<=: )\S+$/gm, () => `{{ .Values.${text.words(2, '.')} | quote }}`);
  const values = (count: number) =>
    Object.fromEntries(
      COMPONENTS.map((name) => [
        name,
        Object.fromEntries(times(count, () => [text.words(2, '_'), text.setting()])),
      ]),
    );
  return {
    objects,
    manifest: files.map(({ name, yaml }) => `---\n# Source: platform/${name}\n${yaml}`).join(''),
    config: values(10),
    chart: {
      metadata: { apiVersion: 'v2', name: 'platform', version: '4.2.0', appVersion: '1.9.3' },
      templates: files.map(({ name, yaml }) => ({ name, data: btoa(template(yaml)) })),
      values: values(100),
      files: [{ name: 'README.md', data: btoa(times(150, () => `${text.words(12)}.`).join('\n')) }],
    },
  };
}
