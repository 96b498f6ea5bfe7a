import { z } from 'zod';
import { DURATION_PATTERN } from '../duration.js';

export function text(description: string): z.ZodString {
  return z.string().describe(description);
}

/** A string that identifies something, and so cannot be empty. */
export function identifier(description: string): z.ZodString {
  return z.string().min(1).max(253).describe(description);
}

export function namespaceName(description: string): z.ZodString {
  return z
    .string()
    .max(63)
    .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/)
    .describe(description);
}

/** Refuses `apps/v1`, which would silently match nothing. */
export function apiGroup(description: string): z.ZodString {
  return z
    .string()
    .regex(/^[a-z0-9.-]*$/)
    .describe(description);
}

export function flag(description: string): z.ZodOptional<z.ZodBoolean> {
  return z.boolean().describe(description).optional();
}

export function duration(description: string): z.ZodOptional<z.ZodString> {
  return z
    .string()
    .max(32)
    .regex(DURATION_PATTERN)
    .describe(`${description} Written as 30s, 10m or 1h30m.`)
    .optional();
}

/** CEL rules for the API server to check at `kubectl apply`, as `[rule, message]`. */
export function validations(...rules: [string, string][]): Record<string, unknown> {
  return { 'x-kubernetes-validations': rules.map(([rule, message]) => ({ rule, message })) };
}

/** A CEL expression that counts how many of these fields are set. */
export function countSet(fields: readonly string[]): string {
  return `(${fields.map((name) => `(has(self.${name}) ? 1 : 0)`).join(' + ')})`;
}

export function keyedBy(key: string): Record<string, unknown> {
  return { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': [key] };
}

export const FREE_FORM = { 'x-kubernetes-preserve-unknown-fields': true };

/** The API server tracks one owner for the whole value instead of one for each field, which makes a write cheaper. */
export const ATOMIC = { 'x-kubernetes-map-type': 'atomic' };

export const labelSelectorFields = {
  matchLabels: z.record(z.string(), z.string()).describe('Labels that must all be present.').optional(),
  matchExpressions: z
    .array(
      z
        .strictObject({
          key: z.string().min(1).describe('The label to test.'),
          operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']).describe('How to test it.'),
          values: z.array(z.string()).describe('The values for In and NotIn.').optional(),
        })
        .meta(
          validations([
            "(self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)",
            'In and NotIn need values; Exists and DoesNotExist take none',
          ]),
        ),
    )
    .max(32)
    .describe('Requirements on labels that must all hold.')
    .optional(),
};

export const objectRefFields = {
  apiVersion: identifier("The object's API group and version."),
  kind: identifier("The object's kind."),
  namespace: namespaceName("The object's namespace, if its kind has one.").optional(),
  name: identifier("The object's name."),
};

export const conditionsSchema = z
  .array(
    z
      .object({
        type: identifier('What the condition is about.'),
        status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
        reason: text('Why, in one CamelCase word.'),
        message: text('Why, for people.'),
        lastTransitionTime: text('When the status last changed.').meta({ format: 'date-time' }),
        observedGeneration: z.int().describe('The generation that it describes.').optional(),
      })
      .meta(ATOMIC),
  )
  .meta(keyedBy('type'));
