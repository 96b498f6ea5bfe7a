import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from './package.js';
import type { Registry } from './registry.js';

/** Relative to the package. */
export const COMBO_MANIFEST = 'examples/combo/bundledeployment.yaml';

/** Stores the example bundle under the name that its manifest pulls. Returns the controller flag that leads there. */
export function serveCombo(registry: Registry): string {
  const folder = packagePath('examples/combo/manifests');
  const files = readdirSync(folder).map(
    (name) => [`manifests/${name}`, readFileSync(join(folder, name))] as const,
  );
  registry.push('operator-framework/combo-bundle', 'v0.0.1', Object.fromEntries(files));
  return `--registry-mirror=quay.io=${registry.url}`;
}
