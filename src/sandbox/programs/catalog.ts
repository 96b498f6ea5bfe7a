const KUBERNETES_VERSION = '1.34.3';
const ETCD_VERSION = '3.5.21';
const HELM_VERSION = '4.2.0';

const KUBERNETES_PROGRAMS = [
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kubectl',
] as const;

/** The path of each program that a local cluster needs. */
export type Programs = Record<'etcd' | (typeof KUBERNETES_PROGRAMS)[number], string>;

export type ProgramName = keyof Programs | 'helm';

/** One file of a project's official release for Linux. */
export interface Release {
  program: ProgramName;
  url: string;
  /** Holds either a bare SHA-256 or lines as `sha256sum` writes them. */
  checksumUrl: string;
  /** Where the program lies, if the file is a gzipped tar. */
  member?: string;
}

/** Programs that are found, or else installed, together. */
export interface Kit<Name extends ProgramName> {
  /** Its entry in the cache. */
  id: string;
  /** The API server comes before the programs whose versions must match its own. */
  programs: readonly Name[];
  /** What to install, for someone who has to do it by hand. */
  needs: string;
  condaPackages: string[];
  releases(architecture: string): Release[];
}

export const CLUSTER_KIT: Kit<keyof Programs> = {
  id: `kubernetes-${KUBERNETES_VERSION}`,
  programs: [...KUBERNETES_PROGRAMS, 'etcd'],
  needs: `etcd 3.4.10 or later, and ${KUBERNETES_PROGRAMS.join(', ')} from Kubernetes ${KUBERNETES_VERSION}`,
  condaPackages: [
    `kubernetes-server=${KUBERNETES_VERSION}`,
    `kubernetes-client=${KUBERNETES_VERSION}`,
    'etcd',
  ],
  releases(architecture) {
    const kubernetes = `https://dl.k8s.io/release/v${KUBERNETES_VERSION}/bin/linux/${architecture}`;
    const etcd = `https://github.com/etcd-io/etcd/releases/download/v${ETCD_VERSION}`;
    const archive = `etcd-v${ETCD_VERSION}-linux-${architecture}`;
    return [
      {
        program: 'etcd',
        url: `${etcd}/${archive}.tar.gz`,
        checksumUrl: `${etcd}/SHA256SUMS`,
        member: `${archive}/etcd`,
      },
      ...KUBERNETES_PROGRAMS.map((program) => ({
        program,
        url: `${kubernetes}/${program}`,
        checksumUrl: `${kubernetes}/${program}.sha256`,
      })),
    ];
  },
};

export const HELM_KIT: Kit<'helm'> = {
  id: 'helm-4',
  programs: ['helm'],
  needs: 'helm 4',
  condaPackages: ['kubernetes-helm=4'],
  releases(architecture) {
    const url = `https://get.helm.sh/helm-v${HELM_VERSION}-linux-${architecture}.tar.gz`;
    return [{ program: 'helm', url, checksumUrl: `${url}.sha256sum`, member: `linux-${architecture}/helm` }];
  },
};
