import { isAlias, isMap, isNode, isScalar, isSeq } from 'yaml';
import type { Alias, Node, Scalar, YAMLMap } from 'yaml';
import { isRecord } from '../api/json.js';
import { LineError, MAX_DEPTH, TOO_DEEP, type LineFinder } from './document.js';
import { keyText, resolvePlain, resolveTagged, type ScalarValue } from './scalar.js';

const MAX_ALIAS_MIB = 8;
const BYTES_PER_NODE = 64;

/** How much aliases have added so far. All files of one input share it, so that small bombs add up. */
export interface AliasUse {
  bytes: number;
}

function isMergeKey(key: unknown): boolean {
  return isScalar(key) && key.type === 'PLAIN' && key.source === '<<' && !key.tag;
}

/** Turns the nodes of one YAML document into the JSON that kubectl would send. */
export class ValueBuilder {
  private readonly anchors = new Map<string, Node>();
  /** An anchor may be defined again, so an alias keeps the meaning that it had where it stands. */
  private readonly targets = new Map<Alias, Node>();
  private expanding: Alias | undefined;

  constructor(
    private readonly lineAt: LineFinder,
    private readonly aliasUse: AliasUse,
  ) {}

  build(node: unknown, depth = 0): unknown {
    const value = this.resolve(node, depth);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      this.fail(node, 'infinity and NaN cannot be sent to Kubernetes; put the value in quotes');
    }
    return typeof value === 'bigint' ? Number(value) : value;
  }

  private resolve(node: unknown, depth: number): unknown {
    if (!isNode(node)) return null;
    if (depth > MAX_DEPTH) this.fail(node, TOO_DEEP);
    if (this.expanding) this.charge(node);
    else if (node.anchor) this.anchors.set(node.anchor, node);

    if (isAlias(node)) return this.expand(node, depth);
    if (isMap(node)) return this.mapping(node, depth + 1);
    if (isSeq(node)) return node.items.map((item) => this.build(item, depth + 1));
    return this.scalar(node);
  }

  private charge(node: Node): void {
    this.aliasUse.bytes += BYTES_PER_NODE + (isScalar(node) ? (node.source?.length ?? 0) : 0);
    if (this.aliasUse.bytes > MAX_ALIAS_MIB * 2 ** 20) {
      this.fail(node, `YAML aliases expand past the limit of ${MAX_ALIAS_MIB} MiB`);
    }
  }

  private expand(alias: Alias, depth: number): unknown {
    const target = this.targets.get(alias) ?? this.anchors.get(alias.source);
    if (!target) this.fail(alias, 'an alias has no anchor; put a value that starts with * in quotes');
    if (alias === this.expanding) this.fail(alias, 'an alias stands inside its own anchor');
    this.targets.set(alias, target);
    const outer = this.expanding;
    this.expanding ??= alias;
    const value = this.resolve(target, depth);
    this.expanding = outer;
    return value;
  }

  /** As in go-yaml v2, what comes later wins: a repeated key, and a merge over the keys above it. */
  private mapping(node: YAMLMap, depth: number): Record<string, unknown> {
    return Object.fromEntries(
      node.items.flatMap(({ key, value }): [string, unknown][] =>
        isMergeKey(key)
          ? this.merged(key, this.build(value, depth))
          : [[this.key(key, depth), this.build(value, depth)]],
      ),
    );
  }

  private merged(key: unknown, value: unknown): [string, unknown][] {
    const sources: unknown[] = Array.isArray(value) ? value : [value];
    if (!sources.every(isRecord)) this.fail(key, 'a merge key (<<) needs a mapping or a list of mappings');
    return sources.reverse().flatMap((source) => Object.entries(source));
  }

  private key(node: unknown, depth: number): string {
    const value = this.resolve(node, depth);
    if (value === null) this.fail(node, 'a key is empty or null; put it in quotes');
    if (typeof value === 'object') {
      this.fail(node, 'a key is a mapping or a list; is this a template that was not rendered?');
    }
    return keyText(value as NonNullable<ScalarValue>);
  }

  private scalar(node: Scalar): ScalarValue {
    const text = node.source ?? '';
    if (!node.tag) return node.type === 'PLAIN' || !node.type ? resolvePlain(text) : text;
    const value = resolveTagged(node.tag, text);
    return value === undefined ? this.fail(node, 'a value does not fit its tag') : value;
  }

  private fail(node: unknown, message: string): never {
    const culprit = this.expanding ?? node;
    throw new LineError(this.lineAt((isNode(culprit) && culprit.range?.[0]) || 0), message);
  }
}
