import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { brokenBundle, serveMetrics } from '../support/metrics.js';

it('serves metrics in which promtool finds no fault', async () => {
  const { scrape } = await serveMetrics([brokenBundle('shop'), brokenBundle('odd', 'a"\\\n')]);
  const input = (await scrape()).join('\n');
  const { error, status, stderr } = spawnSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' });
  expect({ error, status, stderr }).toEqual({ error: undefined, status: 0, stderr: '' });
});
