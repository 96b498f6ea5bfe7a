export const KUBERNETES_VERSION = '1.34.3';

export const PROGRAM_NAMES = [
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kubectl',
] as const;

/** The path of each program that a local cluster needs. */
export type Programs = Record<(typeof PROGRAM_NAMES)[number], string>;
