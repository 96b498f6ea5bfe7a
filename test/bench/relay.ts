// The floor: one watch event becomes one status write, over a kept-alive connection, with no judgement between.
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';

const [server, caPath, token, resourceVersion] = process.argv.slice(2);
const agent = new Agent({ keepAlive: true, maxSockets: 17, ca: readFileSync(caPath!) });
const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/merge-patch+json' };

function watch(from: string) {
  const query = `watch&labelSelector=floor&resourceVersion=${from}`;
  request(`${server}/apis/apps/v1/deployments?${query}`, { agent, headers }, (events) => {
    console.log('watching');
    events.on('end', () => watch(from));
    createInterface(events).on('line', (line) => (from = relay(JSON.parse(line).object)));
  }).end();
}

function relay({ metadata, status }: any): string {
  const [truth, reason] = status.availableReplicas
    ? ['True', 'InstallationSucceeded']
    : ['False', 'InstallationBroken'];
  const conditions = [
    { type: 'Installed', status: truth, reason, message: '', lastTransitionTime: new Date() },
  ];
  const url = `${server}/apis/core.rukpak.io/v1alpha2/bundledeployments/${metadata.name}/status`;
  request(url, { agent, headers, method: 'PATCH' }, (reply) => reply.resume()).end(
    JSON.stringify({ status: { conditions } }),
  );
  return metadata.resourceVersion;
}

watch(resourceVersion!);
