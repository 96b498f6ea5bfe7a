import { inThread } from '../manifests/thread.js';
import { accessTo } from './credentials.js';
import type { Checkout } from './git/checkout.js';
import { fetchCommit } from './git/remote.js';
import { parseUrl, publicUrl } from './request.js';
import { failedTo, type SourceContext, type SourceOf, type Unpacked } from './source.js';
import { cleanPath, readBundle } from './tree.js';

/** `ssh://host/path`, or the short form `git@host:path`. */
const SSH = /^((git\+)?ssh:\/\/|[^/:]+@[^/:]+:)/i;

export async function unpackGit(git: SourceOf<'git'>, context: SourceContext): Promise<Unpacked> {
  if (SSH.test(git.repository)) {
    throw new Error("git over SSH is not supported; use the repository's https:// URL, with auth.secret");
  }
  const url = parseUrl(git.repository, 'git.repository');
  const directory = cleanPath(git.directory ?? '');
  const access = await accessTo(url, git.auth, context);
  const { commit, files } = await fetchCommit(url, git.ref ?? {}, access)
    .then((fetched) =>
      inThread<Checkout>('sources/git/checkout-thread.js', { ...fetched, directory }, context.signal),
    )
    .catch(failedTo(`fetch ${publicUrl(url)}`));
  return {
    manifests: await readBundle(files, context.signal),
    resolved: { type: 'git', git: { ...git, repository: publicUrl(url), ref: { commit } } },
  };
}
