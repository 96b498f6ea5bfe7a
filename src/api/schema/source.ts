import { z } from 'zod';
import { LIMITS } from '../names.js';
import { countSet, flag, FREE_FORM, identifier, text, validations } from './common.js';

const SOURCE_TYPES = ['inline', 'image', 'git', 'http', 'configMaps'] as const;

const auth = z
  .strictObject({
    secret: z
      .strictObject({
        name: text("The Secret's name. Empty, as RukPak stored it, means none.").max(253).optional(),
      })
      .describe("A Secret in the controller's namespace with username and password, and optionally ca.crt.")
      .optional(),
    insecureSkipVerify: flag("Do not verify the server's certificate."),
  })
  .describe('How to log in to the server, and whether to trust it.')
  .optional();

const image = z.strictObject({
  ref: text('The image, by tag or digest. A tag is resolved once per change of source.').min(1),
  pullSecret: text(
    "A Secret in the controller's namespace: docker-registry, or username and password.",
  ).optional(),
  insecureSkipTLSVerify: flag("Do not verify the registry's certificate."),
  certificateData: text("PEM certificates to trust beside the system's.").optional(),
});

const git = z.strictObject({
  repository: text('The HTTP or HTTPS URL of the repository.').min(1),
  directory: text('The parent of manifests/, or a directory of manifests. Default: the root.').optional(),
  ref: z
    .strictObject({
      branch: identifier('A branch, resolved once per change of source.').optional(),
      tag: identifier('A tag, resolved once per change of source.').optional(),
      commit: identifier('A commit hash.').optional(),
    })
    .describe("What to check out. Default: the repository's default branch.")
    .meta(
      validations([`${countSet(['branch', 'tag', 'commit'])} <= 1`, 'give only one of branch, tag, commit']),
    )
    .optional(),
  auth,
});

const configMap = z.strictObject({
  configMap: z
    .strictObject({ name: identifier("The ConfigMap's name.") })
    .describe("A ConfigMap in the controller's namespace."),
  path: text('The directory for its keys: key K becomes the file PATH/K.').optional(),
});

const inline = z.strictObject({
  objects: z
    .array(z.record(z.string(), z.unknown()).meta(FREE_FORM))
    .max(LIMITS.objects)
    .describe('The Kubernetes objects to install.'),
});

export const sourceSchema = z.strictObject({
  type: z.enum(SOURCE_TYPES).describe('Names the one block that is present.'),
  inline: inline.describe('Objects written out in place.').optional(),
  image: image.describe('An OCI image with a manifests/ directory.').optional(),
  git: git.describe('A git repository.').optional(),
  http: z
    .strictObject({ url: text('The HTTP or HTTPS URL of the archive.').min(1), auth })
    .describe('A gzipped tar archive.')
    .optional(),
  configMaps: z
    .array(configMap)
    .min(1)
    .max(256)
    .describe('ConfigMaps, which are watched for changes.')
    .optional(),
});

export const SOURCE_VALIDATIONS = validations(
  ...SOURCE_TYPES.map((type): [string, string] => [
    `has(self.${type}) == (self.type == '${type}')`,
    `${type} must be set if, and only if, type is ${type}`,
  ]),
);
