import { expect, test } from 'vitest';
import { fittedTable } from '../../../src/cli/terminal.js';

const rows = [
  ['NAME', 'APPLICATIONS', 'CAUSE'],
  ['one', 'shop, blog', 'db is down'],
];

test.for<[number, number, string[]]>([
  [80, 2, ['NAME APPLICATIONS CAUSE', 'one shop, blog db is down']],
  [24, 2, ['NAME APPLICATIONS', 'one shop, blog', ' db is down']],
  [14, 2, ['NAME', 'one', ' shop, blog: db is', ' down']],
  [14, 1, ['NAME APPLICATIONS', 'one shop, blog', ' db is down']],
])('a table in %i columns, of which %i may move', ([width, movable, expected]) => {
  expect(fittedTable(rows, width, movable).map((line) => line.replaceAll(/ +/g, ' '))).toEqual(expected);
});
