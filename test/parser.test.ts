import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../dist/index.js';
import { newEngine } from './transcript.ts';

const WORDS = '1 2 a b f(a) (1) (a) (d 1) <1> - + * ** EQ AND OR NOT IF THEN ELSE , SWITCH DO CASE : DEFAULT DOEND';
const words = WORDS.match(/\(d 1\)|\S+/g);

// The parser reports a second parse as an internal error.
test('no sequence of up to three words, nor a longer random one, has two parses', () => {
  const short = words.flatMap((a) => words.flatMap((b) => ['', ...words].map((c) => [a, b, c])));
  const long = fc.sample(fc.array(fc.constantFrom(...words), { minLength: 4, maxLength: 9 }), {
    seed: 1,
    numRuns: 3000,
  });
  const text = [...short, ...long].map((list) => `REPORT 1 ${list.join(' ')}`).join('\n');
  const mistakes = check([{ name: 'words', text }]);
  expect(mistakes.length).toBeLessThan(short.length + long.length);
  expect(mistakes.filter(({ message }) => message.includes('internal')).map((error) => error.describe())).toEqual([]);
});

const LEVELS = [['OR'], ['AND'], [], ['EQ', 'LT'], ['+', '-'], ['*']];
const NOT_LEVEL = 2;

const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 5 },
    fc.integer({ min: 0, max: 3 }),
    fc.tuple(fc.constantFrom(...LEVELS.flat()), tie('tree'), tie('tree')),
    fc.tuple(fc.constantFrom('NOT', '-'), tie('tree')),
    fc.tuple(fc.constant('IF'), tie('tree'), tie('tree'), tie('tree')),
  ),
}));

/** With every bracket, or with only those that an operand of `least` level, last or not, needs. */
function spelled(node, all, least = 0, isLast = true) {
  if (!Array.isArray(node)) return String(node);
  const [operator, ...operands] = node;
  const unary = operator === 'NOT' ? NOT_LEVEL : LEVELS.length;
  const level = operands.length === 2 ? LEVELS.findIndex((list) => list.includes(operator)) : unary;
  const bracketed = all || level < least || (operator === 'IF' && !isLast);
  const part = (index, own, last) => spelled(operands[index], all, own, last && (bracketed || isLast));
  const text = [
    () => `${operator} ${part(0, level, true)}`,
    () => `${part(0, level, false)} ${operator} ${part(1, level + 1, true)}`,
    () => `IF ${spelled(operands[0], all)} THEN ${spelled(operands[1], all)} ELSE ${spelled(operands[2], all)}`,
  ][operands.length - 1]();
  return bracketed ? `(${text})` : text;
}

test('an expression means the same with only the brackets that precedence needs', () => {
  const engine = newEngine();
  const agrees = (node) => engine.value(spelled(node, false)) === engine.value(spelled(node, true));
  fc.assert(fc.property(tree, agrees), { seed: 1, numRuns: 400 });
});

test('without commas, a sign or a bracket continues the item before it', () => {
  const engine = newEngine();
  expect(engine.value(`GREATEST(100${' - 1'.repeat(40)} 7)`)).toBe(60);
  expect(engine.value('LEAST(5 -1)')).toBe(4);
  expect(engine.value('LEAST(5, -1)')).toBe(-1);
  expect(engine.value('LEAST(5 (2))')).toBe(2);
  expect(engine.value('LEAST(ABS (-9) 12)')).toBe(9);
});
