import { hashOf } from './hash.js';
import { PROVISIONER_CLASSES } from './names.js';
import type { BundleSpec, Condition, InstallRecord, Source } from './types.js';

export function isOurs({ provisionerClassName }: Pick<BundleSpec, 'provisionerClassName'>): boolean {
  return !provisionerClassName || PROVISIONER_CLASSES.includes(provisionerClassName);
}

/** RukPak's `template` names the format of the content with a class of its own. */
export function isPlain({ template }: BundleSpec): boolean {
  return isOurs(template?.spec ?? {});
}

export function sourceOf(spec: BundleSpec): Source | undefined {
  return spec.source ?? spec.template?.spec.source;
}

/** A hash of everything in the spec that decides what is installed. Undefined with no source. */
export function requestOf(spec: BundleSpec): string | undefined {
  const source = sourceOf(spec);
  if (!source) return undefined;
  const { installNamespace, serviceAccount, adopt = false, deletionPolicy = 'KeepData' } = spec;
  return hashOf({ source, plain: isPlain(spec), installNamespace, serviceAccount, adopt, deletionPolicy });
}

export function conditionOf(
  status: { conditions?: Condition[] } | undefined,
  type: string,
): Condition | undefined {
  return status?.conditions?.find((condition) => condition.type === type);
}

/** What a failure in the installer's record is called. */
export function failureReason({ active }: InstallRecord): 'InstallFailed' | 'UpgradeFailed' {
  return active ? 'UpgradeFailed' : 'InstallFailed';
}
