// Follows the guide as a reader would. Each `sh` block is run, and a `text` block after it is what it must print.
// A comment before a block changes that: `<!-- test: skip -->`, `<!-- test: exit 1 -->`, or `<!-- test: terminal 2 -->`
// for a command that keeps running until the next one for that terminal.
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { pause } from '../../src/kube/backoff.js';
import { packagePath } from '../../src/sandbox/package.js';
import { startChild } from '../../src/sandbox/process.js';
import { openShell } from '../../src/sandbox/shell.js';
import { useCluster } from '../support/cluster.js';

const cluster = useCluster({ crds: false });

const read = (page: string) => readFileSync(packagePath(page), 'utf8');
const PAGES = readdirSync(packagePath('docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`)
  .sort();
const CHAPTERS = PAGES.filter((page) => /\/\d-/.test(page));
const GUIDE_PORT = '9099';
const PATIENCE_MS = 40_000;

const BLOCK = /(?:<!-- test: ([^>]*) -->\s+)?```sh\n(.*?)```(?:\s+```text\n(.*?)```)?/gs;
const blocksOf = (page: string) =>
  [...read(page).matchAll(BLOCK)].map(([, note = '', script = '', shown = '']) => ({ note, script, shown }));

/** A reader may run these again until the state has arrived. */
const ONLY_READS = /^(cat|tail|kubectl get|kubectl bd (scan|explain|incidents|availability))\b[^\n]*\n$/;

/** The lines of a text, less what differs from run to run. */
function stableLines(text: string) {
  return text
    .replaceAll('\u200b', '')
    .replaceAll(/\d{4}-\d\d-\d\dT[\d:]+Z/g, 'TIME')
    .replaceAll(/\d{8}-\d{6}-[\da-f]{6}/g, 'INCIDENT')
    .replaceAll(/\b(\d+[dhms])+\b/g, 'DURATION')
    .replaceAll(/[\d.]+%/g, 'SHARE')
    .split('\n')
    .map((line) => line.trim().replaceAll(/ +/g, ' '))
    .filter((line) => line && line !== '...');
}

/** Changes are sorted by their second, so two from one upgrade swap places when it runs into the next second. */
const isChange = (line: string) => line.startsWith('Changed at');

/** The lines that are shown, but that the output lacks or has in another order. */
function missingLines(output: string, shown: string) {
  const printed = stableLines(output);
  let next = 0;
  return stableLines(shown).filter((line) => {
    const found = printed.indexOf(line, next);
    if (found >= 0 && !isChange(line)) next = found + 1;
    return found < 0;
  });
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return String(port);
}

let cwd: string;
let port: string;
let env: Record<string, string>;
let started = 0;
let transcript = '';
const terminals = new Map<string, Awaited<ReturnType<typeof startChild>>>();

beforeAll(async () => {
  await openShell(cluster);
  const bin = join(cluster.directory, 'bin');
  symlinkSync(cluster.helmPath, join(bin, 'helm'));
  env = { ...cluster.env, PATH: [bin, dirname(process.execPath), cluster.env.PATH].join(delimiter) };
  cwd = cluster.directory;
  port = await freePort();
  cluster.defer(closeTerminals);
});

const closeTerminals = () => Promise.all([...terminals.values()].map((child) => child.stop('SIGINT')));

function start(script: string) {
  const logFile = join(cluster.directory, `guide-${started++}.log`);
  return startChild('/bin/sh', ['-ec', script.replaceAll(GUIDE_PORT, port)], { cwd, env, logFile });
}

async function run(script: string) {
  const child = await start(script);
  const { code } = await child.exited;
  return { code, output: child.logs() };
}

const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: PATIENCE_MS });

type Block = ReturnType<typeof blocksOf>[number];

async function expectStarts({ note, script, shown }: Block) {
  await terminals.get(note)?.stop('SIGINT');
  const child = await start(`exec ${script}`);
  terminals.set(note, child);
  await eventually(() => {
    expect(child.logs()).not.toBe('');
    expect(missingLines(child.logs(), shown)).toEqual([]);
  });
}

async function expectPrints({ note, script, shown }: Block) {
  // The guide has its reader stop both programs before the clean-up.
  if (script.includes('helm uninstall')) await closeTerminals();
  const wanted = Number(/^exit (\d)$/.exec(note)?.[1] ?? 0);
  const deadline = performance.now() + (ONLY_READS.test(script) ? PATIENCE_MS : 0);
  let result = await run(script);
  while (
    (result.code !== wanted || missingLines(result.output, shown).length > 0) &&
    performance.now() < deadline
  ) {
    await pause(500);
    result = await run(script);
  }
  const { code, output } = result;
  transcript += `${output}\n`;
  expect(code, script + output).toBe(wanted);
  // Changed wording does not stop the reader, so one run names every stale line.
  expect.soft(missingLines(output, shown), script + output).toEqual([]);
  cwd = join(cwd, /^cd (\S+)$/m.exec(script)?.[1] ?? '.');
}

let followed = 0;

test.for(CHAPTERS)('%s works as typed', async (page, { skip }) => {
  skip(followed < CHAPTERS.indexOf(page), 'an earlier chapter failed');
  const blocks = blocksOf(page).filter(({ note }) => note !== 'skip');
  expect(blocks).not.toEqual([]);
  for (const block of blocks) await (block.note.startsWith('terminal') ? expectStarts : expectPrints)(block);
  followed++;
});

test('the team that owns the shop was told of one outage and its end, and the other team of nothing', () => {
  const messages = (team: string) =>
    readFileSync(join(cwd, `${team}.log`), 'utf8')
      .trim()
      .split('\n\n');
  const trial = expect.stringContaining('This is a test');
  expect(messages('payments')).toEqual([
    trial,
    expect.stringMatching(/Outage: .*shop\.shop.*nginx:missing cannot be pulled/),
    expect.stringMatching(/shop\.shop.* is no longer Broken/),
  ]);
  expect(messages('content')).toEqual([trial]);
});

test("the README's incident shows what the guide's commands printed", () => {
  const shown = [...read('README.md').matchAll(/```(?:text|console)\n(.*?)```/gs)].map(([, text]) => text);
  expect(shown).not.toEqual([]);
  const printed = new Set(stableLines(transcript));
  expect(stableLines(shown.join('\n')).filter((line) => !line.startsWith('$') && !printed.has(line))).toEqual(
    [],
  );
});

test('only the two blocks that the contents name are left out', () => {
  const skipped = CHAPTERS.flatMap(blocksOf).filter(({ note }) => note === 'skip');
  expect(skipped.map(({ script }) => script.split(' ', 2).join(' '))).toEqual([
    'npm install',
    'docker build',
  ]);
});

test('the contents link to every page, and no link leads nowhere', () => {
  const linksOf = (page: string) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target]) => join(dirname(page), target!));
  const pages = readdirSync(packagePath('docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md') && name !== 'README.md')
    .map((name) => join('docs', name));
  expect(pages.filter((page) => !linksOf('docs/README.md').includes(page))).toEqual([]);
  expect(['README.md', ...PAGES].flatMap(linksOf).filter((path) => !existsSync(packagePath(path)))).toEqual(
    [],
  );
});
