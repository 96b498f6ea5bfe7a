import { stringAt } from '../api/json.js';
import { keyOf } from '../api/object.js';
import { objectOf, type Member } from '../members/member-list.js';

/** The keys of the objects that a member scales. A HorizontalPodAutoscaler and KEDA's ScaledObject name them alike. */
export function autoscaledBy(members: readonly Member[]): string[] {
  return members.flatMap((member) => {
    const target = (key: string): string | undefined =>
      stringAt(objectOf(member)?.spec, 'scaleTargetRef', key);
    const name = target('name');
    if (name === undefined) return [];
    const { namespace } = member.entry;
    return keyOf({
      apiVersion: target('apiVersion') ?? 'apps/v1',
      kind: target('kind') ?? 'Deployment',
      namespace,
      name,
    });
  });
}
