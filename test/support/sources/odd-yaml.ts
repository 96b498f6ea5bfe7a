const SCALARS = String.raw`
  y Y yes Yes YES yEs n N no NO on On ON off OFF true True TRUE tRue false ~ null Null NULL nULL
  0 00 0644 -0644 +0644 0o644 0O17 089 0_7 1_000 1__0 _1 1_ 0x1F 0X1f -0x1f 0x 0xg 0b101 -0b11 0b2 +1 + -x
  1.0 1. .5 -.5 +.5 ._5 .5_5 1_0.5 1.2.3 1e3 1E+3 1e-3 1.5e300 1e999 e3 1e .e3 1,000 inf NaN .Infinity 0x1p2
  12:30 190:20:30 1:2.5 2001-12-14 2001-12-14T21:59:43Z 2001-1-1 1234e567 12e03 = << a#b
  9007199254740991 9223372036854775807 -9223372036854775808 18446744073709551615 18446744073709551616
  0xFFFFFFFFFFFFFFFFF 07777777777777777777777777 123456789012345678901234567890
  "0644" 'yes' "it\'s" "a\\'b" "\x41\u00e9\e\_" 'a''b' "x"#comment`;

/** The body of a mapping, indented by two, on which YAML parsers tend to disagree. */
export const ODD_YAML = String.raw`  scalars:
${SCALARS.trim().replace(/(\S+)\s*/g, '  - $1\n')}
  tagged: [!!str 1, !!int "0x10", !!float 1, !!bool "yes", !!null "", !!binary aGk=, !custom 12, ! 12]
  keys: {on: a, N: b, 1: c, 0x10: d, 010: e, 1.50: f, 1e3: g, 1e6: h, 0.00001: i, 3.14159265358979: j,
    .inf: k, 2001-12-14: l, 9223372036854775807: m, "<<": o, constructor: p}
  repeated: {a: 1, b: {c: 1}, a: 2, b: {d: 2}}
  first: &first {a: 1, b: 1}
  second: &second {b: 2, c: [*first]}
  mergeBefore: {<<: *first, a: 3}
  mergeAfter: {a: 3, <<: *first}
  mergeSeveral: {<<: [*first, *second]}
  mergeTwice: {<<: *first, <<: *second}
  again: &first other
  redefined: [*first, *second]
  empty:
  unindented: [
  1, "two
lines"
  ]
  literal: |+
    kept
      indented

  folded: >-
    one
    two

    "three
  plain: one
    two`;

export const REFUSED_YAML = [
  'a: .inf',
  '~: a',
  '[a]: b',
  'a: {{ b }}',
  '<<: 1',
  'a: !!int x',
  'a: *b',
  'a: @b',
];

/** Fields that typed clients drop, and numbers that YAML 1.2 reads otherwise. */
export const FRAGILE_OBJECTS = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.a.test}
spec:
  group: a.test
  scope: Namespaced
  names: {plural: gadgets, kind: Gadget}
  versions:
  - name: v1
    served: yes
    storage: yes
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations: [{rule: has(self.mode)}]
        properties:
          mode: {type: string, default: =, enum: [=, 12:30, 2001-12-14]}
          size: {type: integer, default: 0x10}
          total: {type: integer, maximum: 9223372036854775807}
          port: {x-kubernetes-int-or-string: true}
          free: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: fragile}
spec:
  podSelector: {}
  ingress:
  - from: [{podSelector: {matchLabels: {app: web}}}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: fragile}
template:
  metadata: {creationTimestamp: null}
  spec:
    containers: [{name: main, image: "app:1"}]
    volumes: [{name: config, configMap: {name: config, defaultMode: 0644}}]
`;
