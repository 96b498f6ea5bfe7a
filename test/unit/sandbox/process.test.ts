import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDirectory, startChild } from '../../../src/sandbox/process.js';
import { freePort, retryingTakenPorts, untilUp } from '../../../src/sandbox/startup.js';

async function listener() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { server, port: (server.address() as AddressInfo).port };
}

async function logFile() {
  const scratch = await scratchDirectory(join(tmpdir(), 'process-test-'));
  onTestFinished(() => scratch.remove());
  return join(scratch.path, 'log');
}

test('a child and its directory go even when their parent is killed outright', async () => {
  const { server, port } = await listener();
  const child = `require('node:net').connect(${port}, '127.0.0.1').write(process.cwd())`;
  const script = `
    import { scratchDirectory, startChild } from '${new URL('../../../src/sandbox/process.ts', import.meta.url).href}';
    const { path } = await scratchDirectory(process.argv[1]);
    await startChild(process.execPath, ['-e', process.argv[2]], { logFile: path + '/log', cwd: path });`;
  const args = ['--import=tsx', '--input-type=module', '-e', script, join(tmpdir(), 'process test '), child];
  const parent = spawn(process.execPath, args, { stdio: 'inherit' });
  const [socket] = (await once(server, 'connection')) as [Socket];
  const directory = String(await once(socket, 'data'));
  expect(existsSync(directory)).toBe(true);

  parent.kill('SIGKILL');
  await once(socket, 'close');
  await expect.poll(() => existsSync(directory), { timeout: 30_000 }).toBe(false);
});

test('a program that is not there is an error', async () => {
  await expect(startChild('/no/such/program', [], { logFile: await logFile() })).rejects.toThrow('ENOENT');
});

test('a program that ends while starting is reported with its last words, and not started again', async () => {
  let attempts = 0;
  const start = async () => {
    attempts++;
    const child = await startChild('/bin/sh', ['-c', 'echo unknown flag >&2'], { logFile: await logFile() });
    await untilUp('server', child, async () => false);
  };
  await expect(retryingTakenPorts(start)).rejects.toThrow('server ended:\nunknown flag');
  expect(attempts).toBe(1);
});

test('a program whose port was taken is started on another', async () => {
  const taken = [(await listener()).port];
  const port = await retryingTakenPorts(async () => {
    const chosen = taken.pop() ?? (await freePort());
    const script = `require('node:net').createServer((s) => s.end('mine')).listen(${chosen}, '127.0.0.1', () => console.log('bound!'))`;
    const child = await startChild(process.execPath, ['-e', script], { logFile: await logFile() });
    onTestFinished(() => child.stop().then(() => undefined));
    await untilUp('server', child, async () => child.logs().startsWith('bound!'));
    return chosen;
  });
  expect(String(await once(connect(port, '127.0.0.1'), 'data'))).toBe('mine');
});
