import { describe, expect, it } from 'vitest';
import { untilAborted } from '../../../src/kube/backoff.js';
import { createLogger } from '../../../src/manager/log.js';
import { Manager } from '../../../src/manager/manager.js';
import { never, silent, startManager } from '../../support/manager.js';

const idle = { run: untilAborted };

describe('names', () => {
  it.each([
    ['install', 'a health check already has that name'],
    ['ping', 'a health check already has that name'],
    ['shutdown', 'a health check already has that name'],
    ['a/b', 'use lower-case letters'],
  ])('refuses a controller named %s beside install', (name, error) => {
    const manager = new Manager(silent);
    manager.add('install', idle);
    expect(() => manager.add(name, idle)).toThrow(`"${name}": ${error}`);
  });

  it('gives a ping to a controller with no check, and mounts its own otherwise', async () => {
    const { get } = await startManager({
      install: idle,
      health: { ...idle, liveness: () => 'stuck', readiness: () => 'cold' },
    });
    expect(await get('/healthz/install')).toBe('200 ok');
    expect(await get('/readyz/install')).toBe('200 ok');
    expect(await get('/healthz/health')).toBe('500 internal server error: stuck\n');
    expect(await get('/readyz/health')).toBe('500 internal server error: cold\n');
  });
});

describe('a controller that ends before shutdown', () => {
  it.each([
    ['returns', async () => {}, 'it returned before shutdown'],
    ['rejects', () => Promise.reject(new Error('boom')), 'boom'],
    ['throws', () => JSON.parse('{'), 'JSON'],
  ])('fails its own check when it %s', async (_, run, reason) => {
    const { get } = await startManager({ install: { run }, health: idle });
    expect(await get('/livez/install')).toMatch(new RegExp(`^500 .*the controller has stopped: .*${reason}`));
    expect(await get('/livez/health')).toBe('200 ok');
  });
});

describe('shutdown', () => {
  it('fails readiness at once, and keeps liveness, while work drains', async () => {
    let finish = () => {};
    const run = () => new Promise<void>((resolve) => (finish = resolve));
    const { get, stop } = await startManager({ slow: { run }, quick: idle }, 60_000);
    expect(await get('/readyz')).toBe('200 ok');
    const stopped = stop();
    expect(await get('/readyz')).toContain('[-]shutdown failed');
    expect(await get('/livez')).toBe('200 ok');
    finish();
    await stopped;
  });

  it('stops the holder of the lease last, even if another never stops', async () => {
    const order: string[] = [];
    const manager = new Manager(silent, 200);
    const lease = (signal: AbortSignal) => untilAborted(signal).then(() => void order.push('released'));
    const work = async (signal: AbortSignal) => {
      await untilAborted(signal);
      await new Promise((resolve) => setTimeout(resolve, 10));
      order.push('drained');
    };
    manager.add('lease', { run: lease }, { stopsLast: true });
    manager.add('work', { run: work });
    manager.add('hung', { run: never });
    await manager.run(AbortSignal.abort());
    expect(order).toEqual(['drained', 'released']);
  });
});

describe('the endpoints', () => {
  const failure = '[+]ping ok\n[-]a failed: reason withheld\n[+]b ok\n';
  it.each([
    ['/livez', `500 ${failure}livez check failed\n`],
    ['/healthz?verbose', `500 ${failure}healthz check failed\n`],
    ['/livez?exclude=a', '200 ok'],
    [
      '/livez?exclude=a&exclude=b&verbose',
      '200 [+]ping ok\n[+]a excluded: ok\n[+]b excluded: ok\nlivez check passed\n',
    ],
    ['/livez/a', '500 internal server error: the check threw: boom\n'],
    ['/readyz', '200 ok'],
    ['/livez/constructor', '404 404 page not found\n'],
    ['//%zz', '404 404 page not found\n'],
  ])('answer %s', async (path, answer) => {
    const liveness = () => {
      throw new Error('boom');
    };
    const { get } = await startManager({ a: { ...idle, liveness }, b: idle });
    expect(await get(path)).toBe(answer);
  });
});

it('logs JSON without the values of a Secret or a credential', () => {
  const lines: string[] = [];
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'hunter2' };
  createLogger('info', { write: (line) => lines.push(line) }).warn(
    {
      object: {
        kind: 'Secret',
        metadata: { annotations },
        data: { a: 'hunter2' },
        stringData: { a: 'hunter2' },
      },
      request: { headers: { Authorization: 'Bearer hunter2' } },
      password: 'hunter2',
    },
    'oops',
  );
  expect(JSON.parse(lines[0])).toMatchObject({ level: 'warn', msg: 'oops', object: { kind: 'Secret' } });
  expect(lines[0]).not.toContain('hunter2');
});
