import { expect, test } from 'vitest';
import { searchSteps } from '../src/cube/search-steps.ts';

const NOTE = 'order 17 for jo.lind@mail.example.org, shipped on 2031-03-04 to the depot in York';
const stepsOf = (pattern, text, modes = '') => searchSteps(pattern, modes, 0)(text);

test.each([
  '[a-z.]+@[a-z]+(\\.[a-z]+)+',
  '^(\\w+)\\s+(\\S+)\\s+(.*)$',
  '(\\w+ )+(York|Hull)$',
  '(.*)@(.*),(.*) to (.*)',
  '([0-9]{4})-([0-9]{2})-([0-9]{2})',
])('an everyday pattern needs no time limit: %s', (pattern) => {
  expect(stepsOf(pattern, NOTE)).toBeLessThan(1e9);
});

test.each([
  '(a+)+b',
  '(a|aa)*b',
  '(a*)*b',
  '(\\w+\\s?)+$',
  '(a?){40}a{40}',
  '.*.*.*.*.*.*.*b',
  '(a+)\\1+(\\1a*)+b',
  '(a+A?)+b',
])('a pattern that can explode does: %s', (pattern) =>
  expect(stepsOf(pattern, `${'a'.repeat(40)}!`)).toBeGreaterThan(1e9),
);

test('letter case counts as it does in the search', () => {
  expect(stepsOf('(a+A)+b', 'a'.repeat(60))).toBeLessThan(1e9);
  expect(stepsOf('(a+A)+b', 'a'.repeat(60), 'i')).toBeGreaterThan(1e9);
});
