import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { unpack } from '../../../src/sources/unpack.js';
import { bundleOf, configMapYaml } from '../../support/sources/archive.js';
import { contextWith, outcomeOf, secret } from '../../support/sources/context.js';
import { useGit } from '../../support/sources/git.js';
import {
  behindPassword,
  generateTls,
  PASSWORD,
  redirectingTo,
  sending,
  USERNAME,
  useServers,
} from '../../support/sources/server.js';

const serve = useServers();
const { create, handler } = useGit();
const { url } = await serve(handler);
const git = (repository: string, more = {}) => ({ type: 'git' as const, git: { repository, ...more } });

// The files are long and alike, so that git sends deltas.
const padded = (name: string) => `${'# a line of padding\n'.repeat(100)}${configMapYaml(name)}`;
const shop = create('shop');
const version = (name: string, more = {}) => shop.commit({ 'manifests/a.yaml': padded(name), ...more });
const first = version('first');
const tagged = version('tagged');
shop.git('tag', 'light');
shop.git('tag', '--annotate', '--message=release', 'v1');
const next = version('next');
shop.git('branch', 'release/next');
const head = version('head', {
  'ci.yaml': '[',
  'apps/web/manifests/web.yaml': padded('web'),
  'apps/web/values.yaml': '[',
  'bare/manifests/bare': padded('bare'),
  'flat/flat.yml': padded('flat'),
});

describe('git', () => {
  it.each([
    [{}, 'head', head],
    [{ ref: { branch: 'release/next' } }, 'next', next],
    [{ ref: { tag: 'light' } }, 'tagged', tagged],
    [{ ref: { tag: 'v1' } }, 'tagged', tagged],
    [{ ref: { commit: head } }, 'head', head],
    [{ ref: { commit: first } }, 'first', first],
    [{ ref: { commit: first.slice(0, 8) } }, 'first', first],
    [{ directory: './apps/web/' }, 'web', head],
    [{ directory: 'flat' }, 'flat', head],
    [{ directory: 'bare' }, 'bare', head],
  ])('checks out case %# and pins its commit', async (more, name, commit) => {
    const { manifests, resolved } = await unpack(git(`${url}/shop`, more), contextWith());
    expect(manifests.map(({ object }) => object.metadata.name)).toEqual([name]);
    expect(resolved).toEqual(git(`${url}/shop`, { ...more, ref: { commit } }));
  });

  it.each([
    [{ ref: { branch: 'v1' } }, 'branch v1 was not found'],
    [{ ref: { tag: 'v9' } }, 'tag v9 was not found'],
    [{ ref: { commit: 'f'.repeat(40) } }, `commit ${'f'.repeat(40)} was not found`],
    [{ ref: { commit: 'trunk' } }, 'must be 7 to 40 hex digits'],
    [{ directory: 'absent' }, 'the directory absent was not found'],
    [{ directory: '../up' }, 'it contains ".."'],
    [{ repository: `${url}/absent` }, 'HTTP 404'],
    [{ repository: 'git@localhost:team/shop.git' }, 'SSH is not supported'],
    [{ repository: 'ssh://git@localhost/shop.git' }, 'SSH is not supported'],
    [{ repository: shop.path }, 'not a valid http:// or https:// URL'],
  ])('says what is wrong in case %#', async (more, message) => {
    expect(await outcomeOf(git(`${url}/shop`, more))).toContain(message);
  });

  it('tells an empty repository and a web page from a repository', async () => {
    create('empty');
    expect(await outcomeOf(git(`${url}/empty`))).toContain('the repository is empty');
    expect(await outcomeOf(git((await serve(sending('<html>'))).url))).toContain("not git's smart protocol");
  });

  it('logs in over HTTPS with a private authority', async () => {
    const tls = await generateTls();
    const repository = `${(await serve(behindPassword(handler), tls)).url}/shop`;
    const context = contextWith([
      secret('git', { username: USERNAME, password: `${PASSWORD}\n`, 'ca.crt': tls.ca }),
    ]);
    expect(await outcomeOf(git(repository, { auth: { secret: { name: 'git' } } }), context)).toEqual([
      'head',
    ]);
    expect(await outcomeOf(git(repository, { auth: { insecureSkipVerify: true } }))).toContain('HTTP 401');
  });

  it('follows a repository that moved, leaving the credentials behind', async () => {
    const moved = await serve(handler);
    const old = await serve(redirectingTo(moved.url));
    expect(await outcomeOf(git(`${old.url}/shop`, { auth: { secret: { name: 'login' } } }))).toEqual([
      'head',
    ]);
    expect(moved.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  });

  it('refuses a link in the bundle', async () => {
    const linked = create('linked');
    mkdirSync(join(linked.path, 'manifests'));
    symlinkSync('a.yaml', join(linked.path, 'manifests/b.yaml'));
    linked.commit(bundleOf('a'));
    expect(await outcomeOf(git(`${url}/linked`))).toContain('manifests/b.yaml is a link');
  });

  it.each(['HEAD^{tree}', 'HEAD:manifests/a.yaml'])(
    'calls a pack that lacks %s damaged, in its own words',
    async (lost) => {
      const all = ['HEAD', 'HEAD^{tree}', 'HEAD:manifests', 'HEAD:manifests/a.yaml'];
      const input = `${shop.git('rev-parse', ...all.filter((name) => name !== lost))}\n`;
      const pack = execFileSync('git', ['pack-objects', '--stdout', '--quiet'], { cwd: shop.path, input });
      const answer = Buffer.concat([
        Buffer.from(`${(pack.length + 5).toString(16).padStart(4, '0')}\x01`),
        pack,
      ]);
      const server = await serve((request, response) =>
        (request.method === 'GET' ? handler : sending(answer))(request, response),
      );
      expect(await outcomeOf(git(`${server.url}/shop`))).toBe(
        `cannot fetch ${server.url}/shop: the pack file is damaged or cut short`,
      );
    },
  );

  it('claims more memory for a repository that is small only while packed', async () => {
    create('roomy').commit({ ...bundleOf('a'), filler: Buffer.alloc(13 * 2 ** 20) });
    expect(await outcomeOf(git(`${url}/roomy`))).toEqual(['a']);
  });

  it('refuses a huge file, and does not fetch one that is only in the history', async () => {
    const heavy = create('heavy');
    const withFile = heavy.commit({ ...bundleOf('a'), huge: Buffer.alloc(65 * 2 ** 20) });
    const without = heavy.commit({ huge: '' });
    heavy.commit(bundleOf('b'));
    heavy.git('config', 'uploadpack.allowReachableSHA1InWant', 'true');
    const at = (commit?: string) => outcomeOf(git(`${url}/heavy`, { ref: { commit } }));
    expect(await at()).toEqual(['a', 'b']);
    expect(await at(without)).toEqual(['a']);
    expect(await at(withFile)).toContain('a file in the repository is larger than the limit of 64 MiB');
    expect(await at('f'.repeat(40))).toContain('was not found');
  });
});
