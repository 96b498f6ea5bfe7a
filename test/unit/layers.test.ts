import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, test } from 'vitest';

const LAYERS = [
  'cli',
  'sandbox ui',
  'manager',
  'controllers',
  'discovery report',
  'engine',
  'install members sources',
  'manifests',
  'kube',
  'health',
  'probes',
  'rules',
  'api',
];
const folderOf = (path: string) => path.split(sep)[0]!;
const layerOf = (path: string) => LAYERS.findIndex((layer) => layer.split(' ').includes(folderOf(path)));

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => ({ path, text: readFileSync(join('src', path), 'utf8') }));

test('imports point only down the list of folders', () => {
  const upward = sources.flatMap(({ path, text }) =>
    [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .map(([, target]) => join(dirname(path), target!))
      .filter(
        (target) =>
          layerOf(path) < 0 || (folderOf(target) !== folderOf(path) && layerOf(target) <= layerOf(path)),
      )
      .map((target) => `${path} -> ${target}`),
  );
  expect(upward).toEqual([]);
});

test('rules, probes, health and report do no I/O and never read the time of day', () => {
  const impure = /Date\.now\(|new Date\(\)|from 'node:(fs|net|https?|child_process)|fetch\(/;
  const pure = sources.filter(({ path }) => ['rules', 'probes', 'health', 'report'].includes(folderOf(path)));
  expect(pure.filter(({ text }) => impure.test(text)).map(({ path }) => path)).toEqual([]);
});
