import { gzipSync } from 'node:zlib';
import type { Admin } from '../support/admin.js';
import type { Subject } from './subject.js';

/** Records a subject's present version as Helm does: the new revision first, and then the last one as superseded. */
export async function recordRelease(admin: Admin, subject: Subject): Promise<void> {
  const { name, namespace, parts, versions } = subject;
  const version = versions.length;
  const secret = (revision: number) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: `sh.helm.release.v1.${name}.v${revision}`, namespace },
  });
  const release = {
    name,
    version,
    info: { status: 'deployed' },
    chart: { metadata: { name: 'app', version: String(version) } },
    manifest: parts.map((part) => JSON.stringify(subject.object(part))).join('\n---\n'),
  };
  const labels = { owner: 'helm', name, version: String(version), status: 'deployed' };
  const stored = gzipSync(JSON.stringify(release)).toString('base64');
  await admin.create({
    ...secret(version),
    metadata: { ...secret(version).metadata, labels },
    type: 'helm.sh/release.v1',
    stringData: { release: stored },
  });
  if (version > 1) await admin.patch(secret(version - 1), { metadata: { labels: { status: 'superseded' } } });
}
