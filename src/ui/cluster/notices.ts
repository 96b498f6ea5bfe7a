import type { Notice } from '../protocol.js';
import type { Search } from './applications.js';

const LIVE =
  'Applications are found and judged from this machine, as by "scan". Their history starts with this view.';

const NOT_STORED = {
  absent: 'The controller is not installed in this cluster.',
  forbidden: 'You may not list and watch BundleDeployments (forbidden).',
  ready: 'There are no BundleDeployments to show.',
};

export const UNSEEN_CONTROLLER: Notice = {
  level: 'info',
  title: 'Cannot tell whether the controller is running',
  text: 'It has no Lease that you can read, so its stored verdicts are being checked against the cluster.',
};

export function stoppedController(evidence: string): Notice {
  return {
    level: 'warning',
    title: 'The controller is not running',
    text: `${evidence} Stored statuses and alerts may be out of date, so these verdicts are judged live on this machine.`,
  };
}

/** Whether applications may be missing. A team that may not read Helm's records still sees its workloads. */
export function blindSpots({ unread, bundles }: Search): Search['unread'] {
  const blind = unread.filter(({ source, forbidden }) => !forbidden || source === 'unmanaged');
  return bundles.length > 0 ? blind : blind.slice(0, 1);
}

export function discoveryNotices(why: keyof typeof NOT_STORED, search: Search | undefined): Notice[] {
  const gaps = (search ? blindSpots(search) : []).map(({ source, message, forbidden }): Notice =>
    forbidden
      ? {
          level: 'warning',
          title: 'You may not read everything here',
          text: `${message}. If your rights end at one namespace, start again with -n NAMESPACE. Otherwise ask for the "view" role.`,
        }
      : { level: 'warning', title: `Cannot look for ${source}`, text: message },
  );
  return [...gaps, { level: 'info', title: 'Judged live', text: `${NOT_STORED[why]} ${LIVE}` }];
}
