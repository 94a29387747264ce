// The inner loops of running.ts, as text.
import { EXACT_LIMIT, fail, unlessNA } from './arithmetic.ts';

/** The values from `start` to `stop`, counted from the present one, of which every `step`th is taken. */
export interface Window {
  readonly start: number;
  readonly stop: number;
  readonly step: number;
}

export interface Running {
  readonly kind: 'running';
  readonly fold: 'total' | 'average' | 'least' | 'greatest';
  /** Without one, each result covers all values up to its own. */
  readonly window?: Window;
  readonly skipsNA: boolean;
  /** The values are counts of units, and a sum must stay exact. */
  readonly exact: boolean;
}

/** The fold of no values. Only NA adds -0, so a sum stays -0 until it meets a value. */
export const EMPTY = { total: -0, average: -0, least: Infinity, greatest: -Infinity };

/**
 * Statements over `held`, the fold so far, and `count`, the number of values in it. None branches on NA. Where counting
 * is `cheap`, it also tells an empty fold, by `blanks`: NaN and then zeros.
 */
function stepsOf({ fold, skipsNA, exact }: Running, cheap = false) {
  const adds = fold === 'total' || fold === 'average';
  const counts = fold === 'average' || (cheap && skipsNA);
  const [limit, fault] = exact && fold === 'total' ? [EXACT_LIMIT, 'inexact'] : [Number.MAX_VALUE, 'overflow'];
  const better = `(value ${fold === 'least' ? '<' : '>'} held) | ${skipsNA ? 0 : '(value !== value)'}`;
  const check = `if (Math.abs(held) > ${limit}) fail('${fault}');`;
  // Infinity stays so through further values, and can be caught at the end.
  const late = cheap && adds && limit === Number.MAX_VALUE;
  const join = (value: string, picks = 'picks0'): string =>
    adds
      ? `held += ${value}; ${late ? '' : check}`
      : `value = ${value}; ${picks}[0] = held; ${picks}[1] = value; held = ${picks}[${better}];`;
  const counting = (text: string): string => (counts ? text : '');
  const empty = adds ? 'Object.is(held, -0)' : `Math.abs(held) > ${Number.MAX_VALUE}`;
  const result = fold === 'average' ? 'held / count' : counts ? 'held + blanks[count]' : `${empty} ? NaN : held`;
  return {
    join,
    counting,
    begin: `let value, count = 0, held = ${adds ? '-0' : EMPTY[fold]};`,
    // Values that pass through the same pair of cells would wait for one another.
    take: (offset: string, turn = 0): string => `value = values[(${offset}) | 0] + 0;
      ${counting(`count = (count + ((value >= ${-Number.MAX_VALUE}) | 0)) | 0;`)}
      ${join(adds && skipsNA ? unlessNA('value', `picks${turn}`) : 'value', `picks${turn}`)}`,
    give: (offset: string): string => `${late ? check : ''} results[(${offset}) | 0] = ${result};`,
  };
}

/** A window of up to this many values is folded anew for each result. */
export const SHORT_WINDOW = 4;

/** The scratch cells that the text refers to. */
export function scratchBindings(): Record<string, unknown> {
  const cells = new Float64Array(SHORT_WINDOW * 3 + 1).fill(-0);
  const picks = Array.from({ length: SHORT_WINDOW }, (_, turn) => [`picks${turn}`, cells.subarray(2 * turn)]);
  return { ...Object.fromEntries(picks), blanks: cells.subarray(2 * SHORT_WINDOW).fill(Number.NaN, 0, 1), fail };
}

/** What is done to all lanes at once. `into`, `onto` and `other` are rows of partial folds. */
export interface Rows {
  take(width: number, into: number, onto: number, read: number): void;
  give(width: number, onto: number, other: number, write: number): void;
  takeAndGive(width: number, into: number, onto: number, read: number, other: number, write: number): void;
}

export function rowsText(running: Running): string {
  const { join, counting, ...steps } = stepsOf(running);
  const take = `${steps.take('sources[lane] + read')}
    folds[(into + lane) | 0] = held; ${counting('tallies[(into + lane) | 0] = count;')}`;
  const other = `${join('folds[(other + lane) | 0]')} ${counting('count += tallies[(other + lane) | 0];')}`;
  const give = `${running.window ? other : ''} ${steps.give('targets[lane] + write')}`;
  // An offset may arrive as a double, and would be added as one in every lane.
  const loop = (offsets: string[], body: string): string => `(width, ${offsets}) => {
    ${offsets.map((offset) => `${offset} |= 0;`).join('')}
    for (let lane = 0; lane < width; lane++) {
      let value, held = folds[(onto + lane) | 0] ${counting(', count = tallies[(onto + lane) | 0]')};
      ${body}
    }
  }`;
  return `return {
    take: ${loop(['into', 'onto', 'read'], take)},
    give: ${loop(['onto', 'other', 'write'], give)},
    takeAndGive: ${loop(['into', 'onto', 'read', 'other', 'write'], take + give)},
  };`;
}

/** Gives the results of one lane from `from` up to `to`, or of all lanes at one position. It keeps no partial folds. */
export type Straight = (lane: number, from: number, to: number) => void;

/**
 * For series whose cells are evenly spaced. With `offsets` it folds those cells anew for each result, and without it
 * accumulates. It runs along one lane, or else across lanes `from` up to `to` with the first argument as the position.
 */
export function straightText(
  running: Running,
  [read, write]: readonly number[],
  across: boolean,
  offsets?: readonly number[],
): string {
  const { begin, take, give } = stepsOf(running, offsets !== undefined);
  const [fixed, moving] = across ? ['at', 'lane'] : ['lane', 'at'];
  const origins = 'const source = sources[lane], target = targets[lane];';
  return `return (${fixed}, from, to) => {
    ${fixed} |= 0; to |= 0; ${across ? '' : origins} ${offsets ? '' : begin}
    for (let ${moving} = from | 0; ${moving} < to; ${moving}++) {
      ${across ? origins : ''} ${offsets ? begin : ''}
      ${(offsets ?? [0]).map((offset, turn) => take(`source + Math.imul(at + ${offset}, ${read})`, turn)).join('')}
      ${give(`target + Math.imul(at, ${write})`)}
    }
  };`;
}
