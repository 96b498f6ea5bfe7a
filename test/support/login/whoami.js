// `kubectl auth whoami -o json`, by way of the built package. It takes the same flags.
import { parseArgs } from 'node:util';
import { findLogin } from '../../../dist/kube/kubeconfig.js';
import { Transport } from '../../../dist/kube/transport.js';

const text = { type: 'string' };
const { values } = parseArgs({
  options: {
    kubeconfig: text,
    context: text,
    as: text,
    'as-uid': text,
    'as-group': { ...text, multiple: true },
  },
});

try {
  const transport = new Transport(
    findLogin({ ...values, asUid: values['as-uid'], asGroup: values['as-group'] }),
  );
  const review = await transport
    .json({ method: 'POST', path: '/apis/authentication.k8s.io/v1/selfsubjectreviews', body: {} })
    .finally(() => transport.close());
  console.log(JSON.stringify(review));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
