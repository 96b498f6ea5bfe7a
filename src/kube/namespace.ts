import { messageOf } from '../api/text.js';
import { hasCode } from './errors.js';
import type { Request, Transport } from './transport.js';

/** Sends a POST into a namespace, and creates the namespace if it turns out to be missing. */
export async function createIn<T>(transport: Transport, namespace: string, request: Request): Promise<T> {
  const create = (): Promise<T> => transport.json<T>({ ...request, method: 'POST' });
  try {
    return await create();
  } catch (error) {
    if (!hasCode(error, 404)) throw error;
  }
  await transport
    .json({ ...request, method: 'POST', path: '/api/v1/namespaces', body: { metadata: { name: namespace } } })
    .catch((error: unknown) => {
      if (hasCode(error, 409)) return;
      throw new Error(
        `the namespace ${namespace} does not exist; create it, or name another with --namespace (${messageOf(error)})`,
      );
    });
  return create();
}
