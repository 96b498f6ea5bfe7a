import { expect, test } from 'vitest';
import { sourceUndo } from '../../../src/report/undo/git.js';

// Versions 0, 1 and 2 have each worked. Version 2 is installed, and its Deployment is Broken.

const commit = (version: number) => String(version).repeat(40);
const revision = (content: number, at = content) => ({
  content: `v${content}`,
  resolvedSource: { git: { ref: { commit: commit(at) } } },
});
const web = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name: 'web' };
const settings = { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'shop', name: 'settings' };
const unrelated = { ...settings, name: 'unrelated' };
const fault: any = {
  health: { worked: [2, 1, 0].map((each) => ({ revision: `shop-v${each}`, commit: commit(each) })) },
  finding: { object: web },
  cause: { reason: 'CrashLoop' },
  changes: [{ object: settings }],
};
const failure = { step: 'Apply' };

test.for([
  { upgrade: 'there is none', range: [1, 2] },
  { upgrade: 'it is under way', target: revision(3), range: [2, 3] },
  { upgrade: 'it was refused whole', target: revision(3), failure, range: [1, 3] },
  { upgrade: 'it reached other objects', target: revision(3), failure, reached: unrelated, range: [1, 3] },
  { upgrade: 'it reached what fails', target: revision(3), failure, reached: web, range: [2, 3] },
  { upgrade: 'it made the blamed change', target: revision(3), failure, reached: settings, range: [2, 3] },
  { upgrade: 'it is the way back, refused', target: revision(1, 3), failure },
  { upgrade: 'it undoes a half-applied one', target: revision(2, 4), failure, reached: web },
])(
  'the way back from a source, given its upgrade: $upgrade',
  ({ target, failure: failed, reached, range }) => {
    const bundle: any = {
      metadata: { name: 'shop' },
      status: {
        activeBundle: 'shop-v2',
        install: { active: revision(2), target, failure: failed },
        inventory: [web, settings, unrelated].map((each) =>
          each === reached ? { ...each, applied: 'v3' } : each,
        ),
      },
    };
    expect(sourceUndo(bundle, fault)?.command?.split(' ').at(-1)).toBe(range?.map(commit).join('..'));
  },
);
