import { refOf } from '../../src/api/object.js';
import { microTime } from '../../src/kube/lease.js';
import type { Admin } from '../support/admin.js';
import { bundleDeployment, namespace } from '../support/bundles.js';

const LIFETIME_MS = 4000;

/** A bundle that is Healthy for as long as its Lease is renewed. A controller with a stale cache would call it Broken. */
export class Bystander {
  uid?: string;
  /** The test itself was too slow to renew the Lease, so a Broken verdict would be true. */
  lapsed = false;
  private validUntil = Infinity;
  private aheadMs = 0;
  private renewal: Promise<unknown> = Promise.resolve();
  private readonly lease;

  constructor(
    private readonly admin: Admin,
    readonly name: string,
    where: string,
  ) {
    this.lease = {
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { name, namespace: where },
    };
  }

  async create(): Promise<void> {
    await this.renew();
    const { metadata, ...type } = this.lease;
    const fresh = (lease: string) =>
      `now - timestamp(${lease}.spec.renewTime) < duration('${LIFETIME_MS}ms')`;
    const spec = {
      observe: { objects: [{ ...type, ...metadata }, refOf(namespace(metadata.namespace))] },
      health: {
        probes: [
          { name: 'alive', selector: { kind: 'Lease' }, cel: { rule: fresh('self') } },
          {
            name: 'served',
            selector: { kind: 'Namespace' },
            cel: { rule: `objects.exists(o, o.kind == 'Lease' && ${fresh('o')})` },
          },
        ],
      },
    };
    this.uid = (await this.admin.apply(bundleDeployment(this.name, spec))).metadata.uid;
  }

  renew(): Promise<unknown> {
    return (this.renewal = this.renewal.then(async () => {
      const time = Date.now() + this.aheadMs;
      const lease = { ...this.lease, spec: { renewTime: microTime(new Date(time)) } };
      await this.admin.apply(lease);
      this.lapsed ||= Date.now() > this.validUntil;
      this.validUntil = time + LIFETIME_MS;
    }));
  }

  /** Nobody can renew a Lease while the API server is down, so it is dated ahead to cover that time. */
  async through(outage: () => Promise<void>): Promise<void> {
    this.aheadMs = 120_000;
    await this.renew();
    await outage();
    this.aheadMs = 0;
  }
}
