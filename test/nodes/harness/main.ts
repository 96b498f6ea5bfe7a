/** `npm run test:nodes`: stages what the tests need, then runs vitest on it in namespaces of its own. */
import { cp, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../../src/api/text.js';
import { scratchDirectory } from '../../../src/sandbox/process.js';
import { runIsolated } from './isolate.js';
import { layoutOf } from './layout.js';
import { requireHostPrograms, SYSTEM_PATH } from './programs.js';
import { fillStage } from './stage.js';

async function main(vitestArgs: string[]): Promise<number> {
  if (process.getuid?.() !== 0) throw new Error('it takes root to map user ids: run this as root, on Linux');
  requireHostPrograms();
  // Not TMPDIR, which the unprivileged user inside may be unable to reach.
  const scratch = await scratchDirectory('/var/tmp/bundle-health-nodes-');
  try {
    const stage = layoutOf(scratch.path);
    await fillStage(stage);
    const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config=test/nodes/vitest.config.ts'];
    const code = await runIsolated(['node', ...vitest, ...vitestArgs], {
      home: stage.root,
      cwd: stage.project,
      env: {
        PATH: [stage.bin, ...SYSTEM_PATH].join(':'),
        TMPDIR: stage.tmp,
        ...(!process.stdout.isTTY && { NO_COLOR: '1' }),
      },
    });
    if (code !== 0) {
      const kept = await mkdtemp(join(tmpdir(), 'bundle-health-nodes-logs-'));
      await cp(stage.logs, kept, { recursive: true });
      console.error(`The cluster's logs and last state are in ${kept}`);
    }
    return code;
  } finally {
    await scratch.remove();
  }
}

process.exitCode = await main(process.argv.slice(2)).catch((error) => {
  console.error(`cannot run the tests on real nodes: ${messageOf(error)}`);
  return 1;
});
