// Cubes of three dimensions, one of which is time. peers/series.py builds the same cells.

export interface Shape {
  readonly name: string;
  /** Of the dimensions a, b and c, of which a varies fastest. */
  readonly sizes: readonly number[];
  /** Which of them is time. */
  readonly time: number;
  readonly naShare: number;
  readonly type: string;
  /** Whether only about half of the values of `a` are in status. */
  readonly scattered?: boolean;
}

export const AXES = ['a', 'b', 'c'];

const USUAL = { sizes: [556, 111, 51], time: 2, naShare: 0.4, type: 'DECIMAL' };

export const SMALL: Shape = { ...USUAL, name: '31,000 cells', sizes: [56, 11, 51] };
export const LARGE: Shape = { ...USUAL, name: '31 million cells', sizes: [556, 1111, 51] };

/** Each has about 3 million cells. */
export const SHAPES: readonly Shape[] = [
  { ...USUAL, name: 'time last' },
  { ...USUAL, name: 'time first', sizes: [51, 556, 111], time: 0 },
  { ...USUAL, name: 'time in the middle', sizes: [7, 51, 8800], time: 1 },
  { ...USUAL, name: 'a million periods', sizes: [1_000_000, 3, 1], time: 0 },
  { ...USUAL, name: 'a million series', sizes: [1_000_000, 1, 3] },
  { ...USUAL, name: 'scattered status', scattered: true },
  { ...USUAL, name: 'no NA', naShare: 0 },
  { ...USUAL, name: 'mostly NA', naShare: 0.95 },
  { ...USUAL, name: 'INTEGER', type: 'INTEGER' },
  { ...USUAL, name: 'SHORTDECIMAL', type: 'SHORTDECIMAL' },
  { ...USUAL, name: 'NUMBER(12, 2)', type: 'NUMBER(12, 2)' },
];

const NOISE = 'REM(REM(a * 7919 + b * 10007 + c * 131 + a * b, 46337) ** 2, 1009)';

/** Defines the dimensions and fills `sales`. */
export function defineShape({ sizes, naShare, type }: Shape): string {
  return `${AXES.map((axis, at) => `DEFINE ${axis} DIMENSION INTEGER; MAINTAIN ${axis} ADD ${sizes[at]}`).join('\n')}
DEFINE sales ${type} <a b c>; sales = IF ${NOISE} LT ${Math.round(1009 * naShare)} THEN NA ELSE ${NOISE} + 1
COMMAS = NO`;
}

export function limitShape({ scattered }: Shape): string {
  return scattered ? 'LIMIT a TO REM(a * a, 101) LT 50' : '';
}
