// The build's step after tsc. Importing client-node's KubeConfig loads every generated API class, so this replaces
// the one module that imports it with a bundle that leaves them out.
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const OUTPUT = 'dist/kube/login/client-node';

/** What KubeConfig imports only for its own API clients and proxy agents, which this project does not use. */
const UNUSED = {
  './gen/index.js': ['createConfiguration', 'ServerConfiguration'],
  'node-fetch': ['Headers'],
  hpagent: ['HttpProxyAgent', 'HttpsProxyAgent'],
  'socks-proxy-agent': ['SocksProxyAgent'],
};

const leaveOutUnused = {
  name: 'leave-out-unused',
  setup(bundler) {
    const namespace = 'unused';
    bundler.onResolve({ filter: /./ }, ({ path }) => (path in UNUSED ? { path, namespace } : undefined));
    bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: UNUSED[path]
        .map((name) => `export function ${name}() { throw new Error('${name} is not in the bundle'); }`)
        .join('\n'),
    }));
  },
};

/** The name, version and licence of the package in a folder. */
function noticeOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  return `${name} ${version}\n\n${readFileSync(join(folder, licence), 'utf8')}`;
}

const { metafile } = await build({
  entryPoints: ['src/kube/login/client-node.ts'],
  outfile: `${OUTPUT}.js`,
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  metafile: true,
  plugins: [leaveOutUnused],
});

const packages = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
);
writeFileSync(`${OUTPUT}.licenses.txt`, [...new Set(packages)].map(noticeOf).join('\n\n'));
chmodSync('dist/cli/main.js', 0o755);
