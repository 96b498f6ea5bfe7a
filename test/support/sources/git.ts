import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll } from 'vitest';

/** Repositories made by the real git, and served by its `http-backend`, for the length of a test file. */
export function useGit() {
  const root = mkdtempSync(join(tmpdir(), 'bundle-health-git-'));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1' };

  const create = (name: string) => {
    const cwd = join(root, name);
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
    const git = (...args: string[]) =>
      execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
    mkdirSync(cwd);
    git('init', '--initial-branch=trunk');
    const commit = (files: Record<string, string | Buffer>) => {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(cwd, path)), { recursive: true });
        writeFileSync(join(cwd, path), content);
      }
      git('add', '--all');
      git('commit', '--message=change');
      return git('rev-parse', 'HEAD');
    };
    return { path: cwd, git, commit };
  };

  const handler: RequestListener = async (request, response) => {
    const [PATH_INFO, QUERY_STRING] = String(request.url).split('?');
    const cgi = { PATH_INFO, QUERY_STRING, REQUEST_METHOD: request.method };
    const backend = spawn('git', ['http-backend'], {
      env: {
        ...env,
        ...cgi,
        CONTENT_TYPE: request.headers['content-type'],
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: '1',
      },
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    request.pipe(backend.stdin.on('error', () => undefined));
    const output = await buffer(backend.stdout);
    const blank = output.indexOf('\r\n\r\n');
    const status = /^Status: (\d+)/m.exec(output.toString('latin1', 0, blank))?.[1] ?? 200;
    response.writeHead(Number(status)).end(output.subarray(blank + 4));
  };

  return { create, handler };
}
