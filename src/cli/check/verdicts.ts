import { stringAt } from '../../api/json.js';
import { podsOf } from '../../rules/cause/ownership.js';
import { groupOf, matchesQuery, type KubeObject, type Query } from '../../api/object.js';
import { withoutSecretValues } from '../../api/secrets.js';
import type { ObjectSelector } from '../../api/types.js';
import type { Verdict } from '../../api/verdict.js';
import { describeFinding, findingOf } from '../../health/findings.js';
import { judge } from '../../health/judge.js';
import { sightingOf } from '../../health/sighting.js';
import { Moment, type Policy } from '../../health/time.js';
import type { Probe } from '../../probes/compile.js';
import { evaluate } from '../../probes/evaluate.js';
import type { Context } from '../../rules/result.js';
import { selects } from '../../probes/selector.js';

export interface Row {
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
  verdict: Verdict;
  message: string;
}

export interface Criteria {
  probes: readonly Probe[];
  ignore: readonly ObjectSelector[];
  policy: Policy;
  now: number;
}

function answers(query: Query, object: KubeObject): boolean {
  const { group, kind, namespace, name } = query;
  const { metadata, ...type } = object;
  return (
    type.kind === kind &&
    groupOf(type.apiVersion) === group &&
    (!namespace || namespace === metadata.namespace) &&
    (!name || name === metadata.name) &&
    matchesQuery(query, object)
  );
}

/** Judges objects as the controller would at first sight. They are each other's context. */
export function verdictsOf(input: readonly KubeObject[], { probes, ignore, policy, now }: Criteria): Row[] {
  const objects = input.map(withoutSecretValues);
  const context: Context = {
    now: () => now,
    hasPassed: (time) => time <= now,
    pods: (object) => podsOf(object, context),
    definitionOf: ({ apiVersion, kind }) =>
      objects.filter(
        (each) =>
          each.kind === 'CustomResourceDefinition' &&
          stringAt(each.spec, 'group') === groupOf(apiVersion) &&
          stringAt(each.spec, 'names', 'kind') === kind,
      ),
    objects: () => objects,
    find: <T extends KubeObject>(query: Query) => objects.filter((object) => answers(query, object)) as T[],
    inDoubt: () => true,
    complete: false,
  };
  return objects.map((object) => {
    const { apiVersion, kind, metadata } = object;
    const identity = { apiVersion, kind, namespace: metadata.namespace ?? '', name: metadata.name };
    if (ignore.some((selector) => selects(selector, object)))
      return { ...identity, verdict: 'Healthy', message: 'ignored' };
    const sighting = sightingOf(object, evaluate(object, probes, context));
    const { verdict, result } = judge(sighting, undefined, {
      policy,
      moment: new Moment(now),
      observed: true,
    });
    return { ...identity, verdict, message: describeFinding(findingOf(undefined, verdict, result, '')) };
  });
}
