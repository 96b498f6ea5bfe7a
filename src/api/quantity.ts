const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const QUANTITY = /^([+-]?)(\d{0,64})(?:\.(\d{0,64}))?(?:[eE]([+-]?\d{1,2})|([numkMGTPE]|[KMGTPE]i))?$/;

/** What `parseQuantity` gives for a quantity of 1. */
export const QUANTITY_UNIT = 1_000_000_000n;

/**
 * A resource quantity, such as `250m`, `1.5Gi` or `1e3`, in billionths, so that sums are exact. Like Kubernetes, it
 * rounds anything finer away from zero. Undefined for what is not a quantity.
 */
export function parseQuantity(quantity: unknown): bigint | undefined {
  if (typeof quantity !== 'string' && typeof quantity !== 'number') return undefined;
  const [, sign, whole = '', fraction = '', exponent = 0, suffix = ''] =
    QUANTITY.exec(String(quantity)) ?? [];
  if (!whole && !fraction) return undefined;
  const binary = Math.max(0, BINARY_SUFFIXES.indexOf(suffix));
  const power = 3 * DECIMAL_SUFFIXES.indexOf(binary ? '' : suffix) + Number(exponent) - fraction.length;
  const scaled = BigInt(whole + fraction) * 1024n ** BigInt(binary) * 10n ** BigInt(Math.max(0, power));
  const divisor = 10n ** BigInt(Math.max(0, -power));
  const size = (scaled + divisor - 1n) / divisor;
  return sign === '-' ? -size : size;
}
