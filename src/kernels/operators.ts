import { EXACT_LIMIT, failing, raise, remainder, roundHalfAway } from './arithmetic.ts';
import * as rounding from './rounding.ts';

/** An operation on single cells, as the text of a JavaScript expression. NA is NaN, yes is 1 and no is 0. */
export interface Operator {
  readonly text: (...operands: string[]) => string;
  /**
   * How many leading operands arrive as plain names, already evaluated; all by default. The others arrive as
   * expressions, and are evaluated only where the text does so.
   */
  readonly eager?: number;
  /** NA in any operand gives NA (`any`), or it takes the `first` or `all` of them. Sparse loops rely on it. */
  readonly na?: 'any' | 'first' | 'all';
  /** For a fused loop: the same for numbers, all evaluated, with no branch to mispredict on scattered data. */
  readonly unbranched?: (...operands: string[]) => string;
  /** With `unbranched`: for each operand after the first, a flag that is 1 where `text` would evaluate it. */
  readonly needs?: (first: string) => string[];
}

/** What operator text may refer to. Each piece of generated code gets scratch cells of its own. */
export function operatorBindings(): Record<string, unknown> {
  return {
    raise,
    remainder,
    roundHalfAway,
    ...rounding,
    picks: new Float64Array(2),
    cases: Float64Array.of(Number.NaN, 0, 0),
  };
}

export const strict = (text: Operator['text']): Operator => ({ text, na: 'any' });
/** `===` and `!==` branch on NA, and the other comparisons do not. */
export const isPresent = (a: string): string => `((${a} >= -1 / 0) | 0)`;
export const pick = (flag: string, yes: string, no: string): string =>
  `(picks[0] = ${no}, picks[1] = ${yes}, picks[${flag}])`;
const ordering = (symbol: string): Operator => ({
  ...strict((a, b) => `${a} !== ${a} || ${b} !== ${b} ? NaN : +(${a} ${symbol} ${b})`),
  unbranched: (a, b) => `((${a} ${symbol} ${b}) | 0) + (${a} - ${a}) + (${b} - ${b})`,
});
const differs = (a: string, b: string): string =>
  `((${a} < ${b}) | (${a} > ${b}) | (${isPresent(a)} ^ ${isPresent(b)}))`;
const same = (a: string, b: string): string => `(${a} === ${b} || (${a} !== ${a} && ${b} !== ${b}))`;
const skipping = (sign: string): Operator => ({
  text: (a, b) => `${a} !== ${a} ? 0 ${sign} ${b} : ${b} !== ${b} ? ${a} : ${a} ${sign} ${b}`,
  unbranched: (a, b) => `(t = ${pick(isPresent(a), a, '0')} ${sign} ${b}, ${pick(isPresent(b), 't', a)})`,
  na: 'all',
});
const is = (a: string, truth: number): string => `((${a} ${truth === 1 ? '>' : '<'} 0.5) | 0)`;
/** AND and OR: `decisive` on either side settles the result, and the right side is not evaluated if the left does. */
const connective = (decisive: number): Operator => ({
  text: (a, b) => `${a} === ${decisive} ? ${decisive} : (t = ${b}) === ${1 - decisive} ? ${a} : t`,
  unbranched: (a, b) => pick(`${is(a, decisive)} | ${is(b, decisive)}`, `${decisive}`, `(${a} + ${b}) * 0.5`),
  needs: (a) => [`${is(a, decisive)} ^ 1`],
  eager: 1,
  na: 'all',
});
/** `=== 0` would branch on NA as well. */
export const isZero = (value: string): string => `${Number.MIN_VALUE} > Math.abs(${value})`;
/** `result` must be NA where `a` is, whatever `b` is. */
export const unlessZero = (a: string, b: string, result: string, otherwise: string): string =>
  `(t = ${a} * 0 + ${b}, ${isZero('t')} ? ${otherwise} : ${result})`;

/** The one table that feeds both closures and fused loops. */
export const operators = {
  add: strict((a, b) => `${a} + ${b}`),
  subtract: strict((a, b) => `${a} - ${b}`),
  addSkippingNA: skipping('+'),
  subtractSkippingNA: skipping('-'),
  multiply: strict((a, b) => `${a} * ${b}`),
  negate: strict((a) => `0 - ${a}`),
  divide: strict((a, b) => unlessZero(a, b, `${a} / ${b}`, failing('zero'))),
  divideOrNA: strict((a, b) => `(t = ${a} / ${b}, picks[0] = NaN, picks[1] = t, picks[(Math.abs(${b}) > 0) | 0])`),
  /** Division by a number that is known not to be zero. */
  over: strict((a, b) => `${a} / ${b}`),
  remainder: strict((a, b) => unlessZero(a, b, `remainder(${a}, ${b})`, failing('zero'))),
  remainderOrNA: strict((a, b) => `${b} === 0 ? NaN : remainder(${a}, ${b})`),
  /** The flags say whether a zero divisor and a negative root give NA rather than an error. */
  power: strict(
    (a, b, zeroIsNA, rootIsNA) =>
      `${a} !== ${a} || ${b} !== ${b} ? NaN : ${a} === 0 && ${b} < 0 ? (${zeroIsNA} ? NaN : ${failing('zero')})` +
      ` : ${a} < 0 && !Number.isInteger(${b}) ? (${rootIsNA} ? NaN : ${failing('root')}) : ${a} ** ${b}`,
  ),

  equal: { text: (a, b) => `+${same(a, b)}`, unbranched: (a, b) => `${differs(a, b)} ^ 1` },
  unequal: { text: (a, b) => `+!${same(a, b)}`, unbranched: differs },
  less: ordering('<'),
  atMost: ordering('<='),
  greater: ordering('>'),
  atLeast: ordering('>='),
  not: strict((a) => `1 - ${a}`),
  and: connective(0),
  or: connective(1),
  choose: {
    text: (test, a, b) => `${test} === 1 ? ${a} : ${test} === 0 ? ${b} : NaN`,
    unbranched: (test, a, b) => `(cases[1] = ${b}, cases[2] = ${a}, cases[${isPresent(test)} + ${is(test, 1)}])`,
    needs: (test) => [is(test, 1), is(test, 0)],
    eager: 1,
    na: 'first',
  },
  fill: {
    text: (a, b) => `${a} === ${a} ? ${a} : ${b}`,
    unbranched: (a, b) => pick(isPresent(a), a, b),
    needs: (a) => [`${isPresent(a)} ^ 1`],
    eager: 1,
    na: 'all',
  },

  round: strict((a) => `roundHalfAway(${a})`),
  single: strict((a) => `Math.fround(${a})`),
  truth: strict((a) => `${a} !== ${a} ? NaN : +(${a} !== 0)`),
  /** Infinity never reaches a cell or an operator that could hide it. */
  finite: strict((a) => `Math.abs(${a}) > ${Number.MAX_VALUE} ? ${failing('overflow')} : ${a}`),
  finiteOrNA: strict((a) => `Math.abs(${a}) > ${Number.MAX_VALUE} ? NaN : ${a}`),
  exact: strict((a) => `Math.abs(${a}) > ${EXACT_LIMIT} ? ${failing('inexact')} : ${a}`),
  /** The third operand turns the refused value from units into what the user would write. */
  within: strict(
    (a, limit, unit) => `(t = ${a} * ${unit}, Math.abs(${a}) > ${limit} ? ${failing('range', 't')} : ${a})`,
  ),
  /** For the binary integer types, which go one further below zero than above. */
  withinSigned: strict((a, limit) => `Math.abs(${a} + 0.5) > ${limit} + 0.5 ? ${failing('range', a)} : ${a}`),
} satisfies Record<string, Operator>;
