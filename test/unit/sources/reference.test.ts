import { expect, it } from 'vitest';
import { basic } from '../../../src/sources/request.js';
import { apiOf } from '../../../src/sources/image.js';
import { keyringOf } from '../../../src/sources/oci/pull-secret.js';
import { formatReference, parseReference } from '../../../src/sources/oci/reference.js';
import { secret } from '../../support/sources/context.js';

const digest = `sha256:${'a'.repeat(64)}`;

it.each([
  ['nginx', 'docker.io/library/nginx:latest'],
  ['nginx:1.25', 'docker.io/library/nginx:1.25'],
  ['team/shop', 'docker.io/team/shop:latest'],
  ['index.docker.io/nginx', 'docker.io/library/nginx:latest'],
  ['localhost/shop', 'localhost/shop:latest'],
  ['registry:5000/a/b__c:V1', 'registry:5000/a/b__c:V1'],
  ['[::1]:5000/shop', '[::1]:5000/shop:latest'],
  [`quay.io/shop:v1@${digest}`, `quay.io/shop@${digest}`],
])('reads the reference %s as %s', (ref, full) => {
  expect(formatReference(parseReference(ref))).toBe(full);
});

it.each([
  ['oci://quay.io/shop', 'leave out the scheme'],
  ['quay.io/Shop', 'lower-case'],
  ['quay.io/a/../b', 'lower-case'],
  ['quay.io/shop:', 'tag is malformed'],
  ['quay.io:99999/shop', 'host is malformed'],
  ['quay.io/shop@sha256:abc', '64 hex digits'],
])('refuses the reference %s', (ref, reason) => {
  expect(() => parseReference(ref)).toThrow(reason);
});

it.each([
  ['docker.io', {}, 'https://registry-1.docker.io/v2/'],
  ['quay.io', { 'docker.io': 'http://mirror' }, 'https://quay.io/v2/'],
  ['docker.io', { 'index.docker.io': 'http://mirror:5000' }, 'http://mirror:5000/v2/'],
  ['quay.io', { 'quay.io': 'https://mirror/quay/' }, 'https://mirror/quay/v2/'],
  ['quay.io', { 'quay.io': 'https://mirror/v2/quay' }, 'https://mirror/v2/quay/'],
])('finds the API of %s given the mirrors %j', (registry, mirrors, url) => {
  expect(apiOf(registry, new Map(Object.entries(mirrors))).href).toBe(url);
});

const keys = [
  'https://index.docker.io/v1/',
  'quay.io',
  'quay.io/team',
  '*.example.com',
  'eu.example.com',
  '*.dkr.ecr.eu-*.example.com',
  'app*.test:5000',
  'only.test/team',
  'https://old.test/v2/team/',
];
const auths = Object.fromEntries(keys.map((key) => [key, { auth: btoa(`user:${key}`) }]));
const docker = secret('pull', { '.dockerconfigjson': JSON.stringify({ auths }) });

it.each([
  ['docker.io', 'library/nginx', 'https://index.docker.io/v1/'],
  ['quay.io', 'team/shop', 'quay.io/team'],
  ['quay.io', 'teammate/shop', 'quay.io'],
  ['us.example.com', 'shop', '*.example.com'],
  ['eu.example.com', 'shop', 'eu.example.com'],
  ['123.dkr.ecr.eu-west-1.example.com', 'shop', '*.dkr.ecr.eu-*.example.com'],
  ['apps.test:5000', 'shop', 'app*.test:5000'],
  ['only.test', 'teammate/shop', 'only.test/team'],
  ['old.test', 'team/shop', 'https://old.test/v2/team/'],
])('logs in to %s/%s with the entry %s', (host, repository, key) => {
  const legacy = secret('pull', { '.dockercfg': JSON.stringify(auths) });
  expect(keyringOf(docker, repository).loginFor(host)).toBe(basic('user', key));
  expect(keyringOf(legacy, repository).loginFor(host)).toBe(basic('user', key));
});

it.each([
  'ghcr.io',
  'a.b.example.com',
  'example.com',
  'us.example.com:5000',
  'apps.test',
  'quayxio',
  'only.test',
])('has no login for %s', (host) => {
  expect(keyringOf(docker, 'shop').loginFor(host)).toBeUndefined();
});

it('says what a pull Secret lacks, without quoting it', () => {
  const broken = secret('pull', { '.dockerconfigjson': '{"auths": hunter2' });
  expect(() => keyringOf(broken, 'shop')).toThrow(/^Secret pull needs a valid .* password$/);
});
