// AGGREGATE and ALLOCATE on the budget cube with each operator, lock and weight, beside the plain run.
import { DIMENSIONS, defineCube, LEVELS, TO_TOP } from '../budget-cube.ts';
import { agree, batch, median, type Suite } from '../suite.ts';

const REPEATS = 5;
const NAMES = Object.keys(LEVELS);

const SET_UP = `${DIMENSIONS}${defineCube('sales')}${defineCube('units', 'LONGINTEGER')}
AGGREGATE sales units USING roll
DEFINE x <store product period>; DEFINE n LONGINTEGER <store product period>; DEFINE w <store product period>
w = 1 + REM(store + product + period, 3) / 10
DEFINE closed VALUESET period; LIMIT closed TO FIRST 4
DEFINE held BOOLEAN <store product period>; held(store 7 product 9 period 2) = YES; held(store 503 product 1005 period 3) = YES
DEFINE y <store product period>; y = 0
DEFINE map AGGMAP
COMMAS = NO
`;

const mapOf = (type: string, clause: (name: string) => string): string =>
  `CONSIDER map\n${type}\n${NAMES.map((name) => `RELATION ${name}.parent ${clause(name)}`).join('\n')}\nEND\n`;

const AGGREGATIONS = ['SUM', 'AVERAGE', 'HAVERAGE', 'MAX', 'FIRST', 'HLAST', 'SUM ARGS NASKIP NO'].concat(
  ['WSUM', 'SSUM', 'WAVERAGE', 'HWAVERAGE', 'WMIN', 'WLAST'].map((operator) => `${operator} ARGS WEIGHTBY w`),
);

interface Spreading {
  readonly work: string;
  readonly clause?: string;
  /** For the last pass, in place of `clause`. */
  readonly last?: string;
  readonly statement?: string;
  /** The work that it differs from in one way, if not the first. */
  readonly beside?: string;
}

const SPREADINGS: readonly Spreading[] = [
  { work: 'PROPORTIONAL' },
  { work: 'into integers', statement: 'n' },
  { work: 'by another basis', statement: 'x BASIS w' },
  { work: 'into integers, by that basis', statement: 'n BASIS w', beside: 'by another basis' },
  { work: 'into integers, REMOPERATOR LAST', statement: 'n', clause: 'PROPORTIONAL REMOPERATOR LAST' },
  ...['EVEN', 'HEVEN', 'COPY', 'MAX', 'LAST'].map((clause) => ({ work: clause, clause })),
  { work: 'to another variable', statement: 'x BASIS sales TARGET y' },
  { work: 'PROTECT', last: 'PROPORTIONAL NAOPERATOR HEVEN ARGS PROTECT closed' },
  { work: 'HOLD of two cells', statement: 'x HOLD held' },
  { work: 'HOLD of four months', statement: 'x HOLD period LE 4' },
  { work: 'WEIGHTBY', last: 'PROPORTIONAL ARGS WEIGHTBY w' },
  { work: 'ADD with MIN and MAX', clause: 'PROPORTIONAL ARGS ADD MIN 1 MAX 1e12' },
];

/** The least of each run of REPEATS times. The first of all are slow, and would flatter whatever is set beside them. */
function bests(times: readonly number[]): number[] {
  return Array.from({ length: times.length / REPEATS }, (_, run) =>
    Math.min(...times.slice(run * REPEATS, (run + 1) * REPEATS)),
  );
}

export const planning: Suite = {
  name: 'planning',
  async run(table) {
    const rolls = AGGREGATIONS.map(
      (clause) => mapOf('AGGMAP', () => `OPERATOR ${clause}`) + 'x = sales; AGGREGATE x USING map\n'.repeat(REPEATS),
    );
    const edits = Array.from(
      { length: 41 },
      (_, at) =>
        `sales(store ${1 + at * 11} product ${1 + at * 23} period ${1 + (at % 36)}) = ${at}\nAGGREGATE sales USING roll\n`,
    );
    const check = 'SHOW TOTAL(sales)\nx = sales; AGGREGATE w x USING roll\nSHOW TOTAL(x)\n';
    const rolled = await batch(SET_UP + rolls.join('') + edits.join('') + check);
    agree('an incremental AGGREGATE', Number(rolled.lines[0]), Number(rolled.lines[1]), 0);
    const [plain, ...others] = bests(rolled.timesOf('AGGREGATE x'));
    const again = rolled.timesOf('AGGREGATE sales USING');
    table.push(
      { work: 'AGGREGATE after one changed cell', ms: median(again), peer: 'a full run', peerMs: plain, goal: 100 },
      { work: 'the same, the first time', ms: again[0], peer: 'a full run', peerMs: plain, goal: 100 },
      ...others.map((ms, at) => ({
        work: `AGGREGATE, ${AGGREGATIONS[at + 1]}`,
        ms,
        peer: 'SUM',
        peerMs: plain,
        goal: 1 / 4,
      })),
    );

    const spreads = SPREADINGS.map(({ clause = 'PROPORTIONAL', last = clause, statement = 'x' }) => {
      const reset = `ALLSTAT; ${statement.startsWith('n') ? `n = units\n${TO_TOP}n = n * 1.1` : `x = sales\n${TO_TOP}x = x * 1.1`}\n`;
      return (
        mapOf('ALLOCMAP', (name) => `OPERATOR ${name === NAMES.at(-1) ? last : clause}`) +
        `${reset}ALLOCATE ${statement} USING map\n`.repeat(REPEATS)
      );
    });
    const times = bests((await batch(SET_UP + spreads.join(''))).timesOf('ALLOCATE'));
    const timeOf = (name: string): number => times[SPREADINGS.findIndex(({ work }) => work === name)];
    for (const { work, beside = SPREADINGS[0].work } of SPREADINGS.slice(1)) {
      table.push({ work: `ALLOCATE, ${work}`, ms: timeOf(work), peer: beside, peerMs: timeOf(beside), goal: 1 / 4 });
    }
  },
};
