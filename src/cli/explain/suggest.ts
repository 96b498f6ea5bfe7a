import leven from 'leven';
import { compareText } from '../../api/text.js';

const MAX_SUGGESTIONS = 3;
const SHORTEST_PART = 3;

function contains(whole: string, part: string): boolean {
  return part.length >= SHORTEST_PART && whole.includes(part);
}

/** Names within a typing slip or two, and names that hold the typed one or are held in it; nearest first. */
export function nearNames(typed: string, names: readonly string[]): string[] {
  const wanted = typed.toLowerCase();
  const slips = Math.min(3, Math.ceil(wanted.length / 3));
  return names
    .map((name) => ({ name, distance: leven(wanted, name) }))
    .filter(({ name, distance }) => distance <= slips || contains(name, wanted) || contains(wanted, name))
    .sort((a, b) => a.distance - b.distance || compareText(a.name, b.name))
    .slice(0, MAX_SUGGESTIONS)
    .map(({ name }) => name);
}

export function unknownNameMessage(typed: string, names: readonly string[]): string {
  const near = nearNames(typed, names);
  const hint = near.length > 0 ? `did you mean ${near.join(' or ')}?` : '"kubectl get bd" lists them';
  return `there is no BundleDeployment named ${JSON.stringify(typed)}; ${hint}`;
}
