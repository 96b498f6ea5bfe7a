/** Stores objects by their keys, straight into etcd. The API server then serves them like any others. */
export async function putInEtcd(etcdUrl: string, objects: [key: string, object: object][]) {
  const success = objects.map(([key, object]) => ({
    request_put: { key: btoa(key), value: Buffer.from(JSON.stringify(object)).toString('base64') },
  }));
  const reply = await fetch(`${etcdUrl}/v3/kv/txn`, { method: 'POST', body: JSON.stringify({ success }) });
  const body = await reply.text();
  if (!reply.ok) throw new Error(`etcd refused a write: ${body}`);
}
