/** V8 shares shorter strings by itself, and longer ones seldom repeat. */
const [SHORTEST, LONGEST] = [11, 100];
const MOST_STRINGS = 5000;
const MOST_DEPTH = 16;

const recent = new Map<string, string>();

function shared(text: string): string {
  const known = recent.get(text);
  if (known) return known;
  if (recent.size === MOST_STRINGS) recent.clear();
  recent.set(text, text);
  return text;
}

/**
 * Parsed JSON has its own copy of every string, though API versions, names, images and messages repeat. This puts one
 * copy in place of each of them, which changes no value and saves about a third of the memory.
 */
export function shareStrings<T>(value: T, depth = 0): T {
  if (typeof value !== 'object' || value === null || depth === MOST_DEPTH) return value;
  const holder = value as Record<string, unknown>;
  for (const key of Object.keys(holder)) {
    const item = holder[key];
    if (typeof item !== 'string') shareStrings(item, depth + 1);
    else if (item.length >= SHORTEST && item.length <= LONGEST) holder[key] = shared(item);
  }
  return value;
}
