// The rows of the operator table that only numeric functions use.
import { failing } from './arithmetic.ts';
import { type Operator, pick, strict, unlessZero } from './operators.ts';

const library = (name: keyof Math & string): Operator => strict((...operands) => `Math.${name}(${operands})`);
const unlessNA = (operands: readonly string[], result: string): string =>
  `${operands.map((operand) => `${operand} !== ${operand}`).join(' || ')} ? NaN : ${result}`;
const extreme = (symbol: string): Operator => strict((a, b) => unlessNA([a, b], `${b} ${symbol} ${a} ? ${b} : ${a}`));
const picking =
  (symbol: string) =>
  (a: string, b: string): string =>
    `${pick(`(${b} ${symbol} ${a}) | 0`, b, a)} + (${b} - ${b})`;
const WORD = 2 ** 26;

export const maths = {
  abs: library('abs'),
  sign: library('sign'),
  larger: { ...library('max'), unbranched: picking('>') },
  smaller: { ...library('min'), unbranched: picking('<') },
  later: extreme('>'),
  earlier: extreme('<'),
  // Adding 0 turns -0 into 0.
  ceil: strict((a) => `Math.ceil(${a}) + 0`),
  floor: library('floor'),
  wholePart: strict((a, limit) => `Math.abs(t = Math.trunc(${a}) + 0) > ${limit} ? NaN : t`),
  /** The third operand stands in for a multiple of zero. */
  nearestMultiple: strict((a, b, one) => `nearestMultiple(${a}, ${b} === 0 ? ${one} : ${b})`),
  roundToPlaces: strict((a, b) => unlessNA([b], `roundToPlaces(${a}, ${b})`)),
  cutToPlaces: strict((a, b) => unlessNA([b], `cutToPlaces(${a}, ${b})`)),
  modulo: strict((a, b) => `${b} === 0 ? ${a} : remainder(${a}, ${b})`),
  nearestRemainder: strict((a, b, zeroIsNA) =>
    unlessZero(a, b, `nearestRemainder(${a}, ${b})`, `${zeroIsNA} ? NaN : ${failing('zero')}`),
  ),

  square: strict((a) => `${a} * ${a}`),
  root: strict((a, negativeIsNA) => `${a} < 0 && !${negativeIsNA} ? ${failing('root')} : Math.sqrt(${a})`),
  exp: library('exp'),
  log: strict((a) => `${a} > 0 ? Math.log(${a}) : NaN`),
  log10: strict((a) => `${a} > 0 ? Math.log10(${a}) : NaN`),
  /** A whole answer is returned exactly, though the quotient of two logarithms may miss it. */
  logToBase: strict(
    (base, a) =>
      `${a} > 0 && ${base} > 0 && ${base} !== 1 ? (t = Math.log(${a}) / Math.log(${base}),` +
      ` ${base} ** Math.round(t) === ${a} ? Math.round(t) + 0 : t) : NaN`,
  ),
  sin: library('sin'),
  cos: library('cos'),
  tan: library('tan'),
  sinh: library('sinh'),
  cosh: library('cosh'),
  tanh: library('tanh'),
  asin: library('asin'),
  acos: library('acos'),
  atan: library('atan'),
  atan2: library('atan2'),

  /** In two halves, since `&` keeps only 32 bits. */
  bitAnd: strict((a, b) =>
    unlessNA(
      [a, b],
      `(Math.floor(${a} / ${WORD}) & Math.floor(${b} / ${WORD})) * ${WORD} + (${a} & ${b} & ${WORD - 1})`,
    ),
  ),
  appendBit: strict((a, bit) =>
    unlessNA([a, bit], `${bit} !== 0 && ${bit} !== 1 ? ${failing('bit', bit)} : ${a} * 2 + ${bit}`),
  ),
  bucket: strict((a, from, to, count) =>
    unlessNA(
      [a, from, to, count],
      `${count} < 1 || ${from} === ${to} ? ${failing('buckets')}` +
        ` : Math.max(0, Math.min(${count} + 1, Math.floor((${a} - ${from}) * ${count} / (${to} - ${from})) + 1))`,
    ),
  ),

  /** Neither NA nor an empty text. */
  present: { text: (a) => `+(${a} === ${a} && ${a} !== '')` },
  fillBlank: { text: (a, b) => `${a} === ${a} && ${a} !== '' ? ${a} : ${b}`, eager: 1, na: 'all' },
  notTrue: { text: (a) => `+(${a} !== 1)` },
} satisfies Record<string, Operator>;
