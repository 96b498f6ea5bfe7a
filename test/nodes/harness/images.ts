import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { packagePath } from '../../../src/sandbox/package.js';
import type { Stage } from './layout.js';
import { run } from './run.js';

/** Every node has this image. With no command, it idles until it is stopped. */
export const BUSYBOX = 'localhost/busybox:1';
const NODE_BASE = 'localhost/node:24';
const CONTROLLER = 'localhost/controller:built';

export type Image = 'busybox' | 'controller';

export function archiveOf(stage: Stage, image: Image): string {
  return join(stage.archives, `${image}.tar`);
}

function buildah(stage: Stage, ...args: string[]): Promise<string> {
  const storage = ['--root=/run/buildah/root', '--runroot=/run/buildah/run', '--storage-driver=overlay'];
  return run('buildah', [...storage, ...args], { env: { ...process.env, BUILDAH_ISOLATION: 'chroot' } });
}

function build(stage: Stage, tag: string, context: string, ...flags: string[]): Promise<string> {
  return buildah(stage, 'build', '--pull-never', `--tag=${tag}`, ...flags, context);
}

function buildBase(stage: Stage, tag: string, root: string): Promise<string> {
  return build(stage, tag, root, `--file=${packagePath('test/nodes/harness/base.Dockerfile')}`);
}

export async function buildBusybox(stage: Stage): Promise<void> {
  await buildBase(stage, BUSYBOX, stage.busyboxImage);
  await buildah(stage, 'push', BUSYBOX, `docker-archive:${archiveOf(stage, 'busybox')}:${BUSYBOX}`);
}

/** Builds the project's Dockerfile, and saves the image under the name that `deploy/` asks for. */
export async function buildController(stage: Stage): Promise<void> {
  const { images } = parse(await readFile(packagePath('deploy/base/kustomization.yaml'), 'utf8'));
  const name = `${images[0].newName}:${images[0].newTag}`;
  await buildBase(stage, NODE_BASE, stage.nodeImage);
  const flags = [`--build-arg=BASE_IMAGE=${NODE_BASE}`, `--volume=${stage.npmCache}:/npm-cache`];
  await build(stage, CONTROLLER, stage.project, ...flags);
  await buildah(stage, 'push', CONTROLLER, `docker-archive:${archiveOf(stage, 'controller')}:${name}`);
}
