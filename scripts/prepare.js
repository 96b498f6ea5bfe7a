// npm runs this to build the package when it is packed, or installed from a folder or a git URL.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { name } = JSON.parse(readFileSync('package.json', 'utf8'));

/**
 * To install from a git URL, npm clones it into a temporary folder and runs a second `npm install` there, which is
 * meant to fetch the build tools. That one inherits `--global`, so it fetches nothing, and replaces the folder that
 * the package is about to be unpacked into with a link to the clone. This puts the folder back.
 *
 * npm would be unpacking the dependencies into the same folder meanwhile, but it holds them back for a package that
 * has `bundleDependencies`. So package.json must list at least one.
 */
function undoLinkToClone() {
  const insideSecondInstall = process.env['_PACOTE_NO_PREPARE_'] !== undefined;
  if (!insideSecondInstall) return;
  const installed = join(execSync('npm root --global', { encoding: 'utf8' }).trim(), name);
  if (!existsSync(installed) || realpathSync(installed) !== realpathSync('.')) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

undoLinkToClone();
execSync(`npm run ${existsSync('node_modules') ? 'build' : 'ready'}`, {
  stdio: 'inherit',
  env: { ...process.env, npm_config_global: 'false', npm_config_location: 'project' },
});
