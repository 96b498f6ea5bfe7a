import { describeRef } from '../../api/object.js';
import { printable } from '../../api/text.js';
import { worstOf } from '../../api/verdict.js';
import { policyOf } from '../../health/time.js';
import { compileProbe } from '../../probes/compile.js';
import { selects } from '../../probes/selector.js';
import { exitCodeFor } from '../exit.js';
import { tableLines } from '../terminal.js';
import { readHealthSpecs, readObjects } from './input.js';
import { verdictsOf, type Row } from './verdicts.js';

export interface CheckOptions {
  probes?: string[];
  progressDeadline?: number;
  now?: number;
  output: 'text' | 'json';
}

function table(rows: readonly Row[]): string {
  const cells = rows.map((row) => [row.verdict, printable(describeRef(row)), row.message]);
  return tableLines([['VERDICT', 'OBJECT', 'MESSAGE'], ...cells], 3).join('\n');
}

/** Returns the exit code. Throws for input that cannot be read. */
export async function runCheck(files: readonly string[], options: CheckOptions): Promise<number> {
  const specs = await readHealthSpecs(options.probes ?? []);
  const objects = await readObjects(files);
  const probes = specs.flatMap((spec) => spec.probes ?? []).map((spec) => compileProbe(spec));
  // With one snapshot there is no telling how long a failure has lasted, so the two delays do not apply.
  const policy = policyOf({
    progressDeadline: specs.findLast((spec) => spec.progressDeadline)?.progressDeadline,
  });
  const rows = verdictsOf(objects, {
    probes,
    ignore: specs.flatMap((spec) => spec.ignore ?? []),
    policy: { ...policy, progressDeadline: options.progressDeadline ?? policy.progressDeadline },
    now: options.now ?? Date.now(),
  });
  console.log(options.output === 'json' ? JSON.stringify(rows, undefined, 2) : table(rows));

  const verdicts = rows.map(({ verdict }) => verdict);
  for (const { spec, error } of probes) {
    const idle = !objects.some((object) => selects(spec.selector, object));
    if (error) verdicts.push('Unknown');
    if (error ?? idle)
      console.error(
        printable(`probe "${spec.name}" ${error ? `is invalid: ${error}` : 'selects no object'}`),
      );
  }
  return exitCodeFor(worstOf(verdicts));
}
