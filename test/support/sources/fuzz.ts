import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { printable } from '../../../src/api/text.js';

/** Stands in fuzzed input where a Secret's value would. No message may hold it. */
export const SECRET = 'hunter2';

const ODD_VALUES = [
  null,
  true,
  0,
  -1,
  1.5,
  2 ** 53,
  1e300,
  '',
  'x',
  '../x',
  '\u001b[2J\n',
  'x'.repeat(5000),
  [],
  [null],
  [[]],
  {},
  { toString: 1 },
];
const MAX_CPU_SECONDS = 10;
const HANG_SECONDS = 300;

/** The choices of one case. They depend on the seed and the case's number only. */
export class Random {
  private state: number;

  constructor(seed: string) {
    this.state = createHash('sha256').update(seed).digest().readUInt32BE();
  }

  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  /** A few edits: bytes are changed, dropped or repeated, and words are put in. */
  damage(input: Uint8Array | string, words: readonly string[] = ['\0', '\xff']): Buffer {
    let bytes = Buffer.from(input);
    for (let edits = 1 + this.below(4); edits > 0; edits -= 1) {
      const start = this.below(bytes.length + 1);
      const end = start + this.below(this.pick([2, 8, 64]));
      const [before, part, after] = [
        bytes.subarray(0, start),
        bytes.subarray(start, end),
        bytes.subarray(end),
      ];
      const word = Buffer.from(this.pick(words));
      const noise = Buffer.from(part.map(() => this.below(256)));
      const repeated = Array(this.oneIn(20) ? 300 : 2).fill(this.pick([part, word]));
      const middle = this.pick([[], [noise], [word], [word, part], [word, part], repeated]);
      bytes = Buffer.concat(this.oneIn(30) ? [before] : [before, ...middle, after]);
    }
    return bytes;
  }

  /** A copy of a JSON value in which one part is missing or of an unexpected kind. */
  distort(value: unknown): unknown {
    const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    if (keys.length === 0 || this.oneIn(8)) {
      return typeof value === 'string' && this.oneIn(2)
        ? this.damage(value).toString()
        : this.pick(ODD_VALUES);
    }
    const copy = structuredClone(value) as Record<string, unknown>;
    const key = this.pick(keys);
    copy[key] = this.oneIn(8) ? undefined : this.distort(copy[key]);
    return copy;
  }
}

/** A server on loopback that does not keep the process alive. Returns its host and port. */
export async function listen(handler: RequestListener): Promise<string> {
  const server = createServer(handler).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** An error is clean if it is the product's own, in known words, on one line of modest length, and tells no secret. */
function isClean(error: unknown, known: RegExp): boolean {
  if (!(error instanceof Error) || !/^(Limit|Network)?Error$/.test(error.constructor.name)) return false;
  const { message } = error;
  return (
    known.test(message) &&
    printable(message) === message &&
    message.length < 2000 &&
    !message.includes(SECRET)
  );
}

/** Runs cases for `SECONDS SEED [FIRST_CASE]` from the command line. Exits with 1 if there was a finding. */
export async function fuzz(known: RegExp, runCase: (random: Random) => unknown): Promise<void> {
  const [seconds = 60, seed = 1, first = 0] = process.argv.slice(2).map(Number);
  const end = performance.now() + seconds * 1000;
  const counts = { cases: 0, results: 0, refusals: 0, findings: 0 };
  const reported = new Set<string>();
  const report = (finding: string) => {
    const kind = finding.replace(/[\da-f]*\d[\da-f]*/g, '0').slice(0, 70);
    if (!reported.has(kind))
      console.log(`case ${first + counts.cases}: ${JSON.stringify(finding.slice(0, 400))}`);
    reported.add(kind);
    counts.findings += 1;
  };
  const watchdog = setTimeout(() => {
    report('it hangs');
    process.exit(1);
  }, HANG_SECONDS * 1000);

  do {
    watchdog.refresh();
    const before = process.cpuUsage();
    try {
      // The event loop has to turn, or garbage that waits for it would pile up.
      await new Promise(setImmediate);
      await runCase(new Random(`${seed} ${first + counts.cases}`));
      counts.results += 1;
    } catch (error) {
      if (isClean(error, known)) counts.refusals += 1;
      else report(String(error));
    }
    if (process.cpuUsage(before).user > MAX_CPU_SECONDS * 1e6)
      report(`it took over ${MAX_CPU_SECONDS} s of CPU`);
    counts.cases += 1;
  } while (performance.now() < end);

  console.log(
    JSON.stringify({ seed, seconds, cpuSeconds: Math.round(process.cpuUsage().user / 1e6), ...counts }),
  );
  process.exit(counts.findings > 0 ? 1 : 0);
}
