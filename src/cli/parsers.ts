import { InvalidArgumentError } from 'commander';
import { parseDuration } from '../api/duration.js';
import { messageOf } from '../api/text.js';

// For the values of flags that several commands have.

/** In milliseconds. */
export function duration(text: string): number {
  try {
    return parseDuration(text);
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}.`);
  }
}

export function repeatable(text: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), text];
}
