import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_NAMESPACE } from '../../src/api/names.js';
import { Admin } from '../support/admin.js';
import { namespace, widgetCrd } from '../support/bundles.js';
import type { TestCluster } from '../support/cluster.js';
import { startController, type ControllerProcess } from '../support/controller.js';
import { FaultProxy } from '../support/proxy.js';
import { startReceiver, type Receiver } from '../support/receiver.js';
import { WIDGETS } from './subject.js';

const LEASE_FLAGS = [
  '--leader-elect',
  '--leader-elect-lease-duration=4s',
  '--leader-elect-renew-deadline=3s',
  '--leader-elect-retry-period=500ms',
];

const RBAC = 'rbac.authorization.k8s.io';
const ACCOUNT = { name: 'controller', namespace: DEFAULT_NAMESPACE };

/** What the controller may do, and may be forbidden to. */
export const PERMISSIONS = [
  ...['deployments', 'configmaps', 'widgets', 'leases', 'secrets', 'pods', 'events', 'jobs'],
  ...['bundledeployments', 'bundledeployments/status', 'probesets', 'incidents'],
];
const ALWAYS_PERMITTED = [
  'probesets/status',
  'namespaces',
  'nodes',
  'replicasets',
  'resourcequotas',
  'customresourcedefinitions',
  // Discovery looks at these.
  ...['apiservices', 'statefulsets', 'daemonsets', 'cronjobs', 'replicationcontrollers', 'services'],
  ...['persistentvolumeclaims', 'ingresses', 'horizontalpodautoscalers'],
];

/** A cluster, and controllers that reach it through the proxy as a ServiceAccount. It serves many schedules. */
export class Rig {
  readonly admin: Admin;
  /** The controllers that should be running. */
  readonly replicas = new Set<ControllerProcess>();
  private retired: ControllerProcess[] = [];
  /** What each fault that is under way has taken out of the ClusterRole. */
  private readonly withdrawn = new Set<string[]>();
  private roleWritten: Promise<unknown> = Promise.resolve();
  private readonly tokenFile: string;
  private readonly kubeconfig: string;

  private constructor(
    readonly cluster: TestCluster,
    readonly proxy: FaultProxy,
    readonly receiver: Receiver,
  ) {
    this.admin = new Admin(cluster);
    this.tokenFile = join(cluster.directory, 'controller.token');
    this.kubeconfig = join(cluster.directory, 'controller.kubeconfig');
    const config = readFileSync(proxy.kubeconfig, 'utf8');
    writeFileSync(this.kubeconfig, config.replace(/token: .*/, `tokenFile: ${this.tokenFile}`));
  }

  static async start(cluster: TestCluster): Promise<Rig> {
    const proxy = new FaultProxy(cluster);
    await proxy.listen();
    const rig = new Rig(cluster, proxy, await startReceiver(cluster));
    await cluster.apply([
      namespace(DEFAULT_NAMESPACE),
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: ACCOUNT },
      {
        apiVersion: `${RBAC}/v1`,
        kind: 'ClusterRoleBinding',
        metadata: { name: ACCOUNT.name },
        roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: ACCOUNT.name },
        subjects: [{ kind: 'ServiceAccount', ...ACCOUNT }],
      },
    ]);
    await rig.admin.apply(widgetCrd(WIDGETS));
    await rig.permit();
    await rig.rotateToken();
    await (await rig.startReplica()).ready();
    return rig;
  }

  /** Takes these resources out of the ClusterRole for the duration of an action. */
  async without<T>(resources: string[], action: () => Promise<T>): Promise<T> {
    this.withdrawn.add(resources);
    await this.permit();
    try {
      return await action();
    } finally {
      this.withdrawn.delete(resources);
      await this.permit();
    }
  }

  private async permit(): Promise<void> {
    const withdrawn = [...this.withdrawn].flat();
    const resources = PERMISSIONS.filter((resource) => !withdrawn.includes(resource));
    const rules = [{ apiGroups: ['*'], verbs: ['*'], resources: [...resources, ...ALWAYS_PERMITTED] }];
    const role = { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name: ACCOUNT.name }, rules };
    await (this.roleWritten = this.roleWritten.then(() => this.admin.apply(role)));
  }

  /** Swaps the token file as the kubelet does, and returns the new token. */
  async rotateToken(): Promise<string> {
    const path = `/api/v1/namespaces/${ACCOUNT.namespace}/serviceaccounts/${ACCOUNT.name}/token`;
    const body = { spec: { expirationSeconds: 86_400 } };
    const { status } = await this.admin.send<{ status: { token: string } }>({ method: 'POST', path, body });
    writeFileSync(`${this.tokenFile}.new`, status.token);
    renameSync(`${this.tokenFile}.new`, this.tokenFile);
    return status.token;
  }

  async startReplica(): Promise<ControllerProcess> {
    const replica = await startController(this.cluster, {
      kubeconfig: this.kubeconfig,
      args: [...LEASE_FLAGS, '--discover', '--notify-after=1s', `--notify-url=${this.receiver.url}`],
    });
    this.replicas.add(replica);
    return replica;
  }

  async stopReplica(replica: ControllerProcess, signal: NodeJS.Signals): Promise<void> {
    this.replicas.delete(replica);
    this.retired = [...this.retired.slice(-1), replica];
    await replica.stop(signal);
  }

  /** Between faults there is exactly one. */
  get controller(): ControllerProcess {
    return [...this.replicas][0]!;
  }

  /** The lines of /metrics that hold samples. None if the replica does not answer. */
  async metrics(replica = this.controller): Promise<string[]> {
    if (!replica) return [];
    // A replica may be frozen or killed after it has sent the headers.
    const text = await fetch(`${replica.metricsUrl}/metrics`, { signal: AbortSignal.timeout(5000) })
      .then((response) => response.text())
      .catch(() => '');
    return text.split('\n').filter((line) => line.startsWith('bundle_health_'));
  }

  logsSince(time: Date): string {
    const isLater = (line: string) => (/"time":"([^"]+)"/.exec(line)?.[1] ?? 'no time') >= time.toISOString();
    const tail = ({ pid, logs }: ControllerProcess) =>
      `--- process ${pid}\n${logs().trimEnd().split('\n').filter(isLater).join('\n')}`;
    return [...this.retired, ...this.replicas].map(tail).join('\n');
  }
}
