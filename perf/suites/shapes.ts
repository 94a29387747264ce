// Cubes of about 30 million cells in other shapes, each beside the budget cube's time for a cell.
import { CELLS, DIMENSIONS, defineCube, TO_LEAVES, TO_TOP } from '../budget-cube.ts';
import { middleAndWorst } from '../runs.ts';
import { agree, batch, median, type Suite } from '../suite.ts';

/** A hierarchy over the ranks 1 to `size`, with the top at rank 1. `parent` gives a rank's parent, as DML. */
interface Tree {
  readonly size: number;
  readonly parent: (rank: string) => string;
}

const even = (size: number, fanOut: number): Tree => ({
  size,
  parent: (rank) => `FLOOR((${rank} - 2) / ${fanOut}) + 1`,
});
/** Families grow from 2 children to many, and leaves lie at different depths. */
const ragged = (size: number): Tree => ({ size, parent: (rank) => `FLOOR((${rank} - 1) ** 0.7)` });

/** Where parents stand in the dimension: each gives the rank at a position. */
const LISTINGS = {
  before: (position: string): string => position,
  after: (position: string, size: number): string => `(${size + 1} - ${position})`,
  among: (position: string, size: number): string => `(REM(${position} * 7919.0, ${size}) + 1)`,
};

interface Shape {
  readonly name: string;
  readonly trees?: readonly Tree[];
  readonly listing?: keyof typeof LISTINGS;
  readonly naShare?: number;
  readonly type?: string;
  /** The formula runs over a scattered two thirds of each dimension, and its time counts for those cells. */
  readonly scattered?: boolean;
}

const [STORES, PRODUCTS, PERIODS] = [even(556, 10), even(1111, 10), even(51, 4)];

const SHAPES: readonly Shape[] = [
  { name: 'periods first', trees: [PERIODS, STORES, PRODUCTS] },
  { name: 'periods in the middle', trees: [PRODUCTS, PERIODS, STORES] },
  { name: 'one huge dimension, first', trees: [even(2_000_000, 10), even(13, 12)] },
  { name: 'one huge dimension, last', trees: [even(13, 12), even(2_000_000, 10)] },
  { name: 'eight small dimensions', trees: [9, 8, 9, 8, 9, 8, 9, 8].map((size) => even(size, size > 8 ? 4 : 7)) },
  { name: 'deep hierarchies', trees: [even(556, 2), even(1111, 2), even(51, 2)] },
  { name: 'flat hierarchies', trees: [even(556, 555), even(1111, 1110), even(51, 50)] },
  { name: 'ragged hierarchies', trees: [ragged(556), ragged(1111), ragged(51)] },
  { name: 'parents before children', listing: 'before' },
  { name: 'parents among children', listing: 'among' },
  { name: 'no NA', naShare: 0 },
  { name: '95% NA', naShare: 0.95 },
  { name: 'a scattered status', scattered: true },
  ...['LONGINTEGER', 'NUMBER(15, 2)', 'SHORTDECIMAL', 'INTEGER'].map((type) => ({ name: type, type })),
];

function defineTree({ size, parent }: Tree, name: string, listing: keyof typeof LISTINGS): string {
  const rank = LISTINGS[listing](name, size);
  return `DEFINE ${name} DIMENSION INTEGER; MAINTAIN ${name} ADD ${size}
DEFINE ${name}.rank INTEGER <${name}>; ${name}.rank = ${rank}
DEFINE ${name}.ranks DIMENSION INTEGER; MAINTAIN ${name}.ranks ADD ${size}
DEFINE ${name}.at RELATION ${name} <${name}.ranks>; SORT ${name} A ${name}.rank; ${name}.at = UNRAVEL(${name})
DEFINE ${name}.parent RELATION ${name} <${name}>
LIMIT ${name} TO ${name}.rank GT 1; ${name}.parent = ${name}.at(${name}.ranks ${parent(`${name}.rank`)}); ALLSTAT\n`;
}

interface Cube {
  readonly setUp: string;
  readonly dimensions: readonly string[];
  readonly toLeaves: string;
  readonly toTop: string;
  readonly cells: number;
}

function cubeOf({
  trees = [STORES, PRODUCTS, PERIODS],
  listing = 'after',
  naShare = 0.4,
  type = 'DECIMAL',
}: Shape): Cube {
  const dimensions = trees.map((_, axis) => `d${axis}`);
  const each = (line: (name: string) => string): string => `${dimensions.map(line).join('\n')}\n`;
  const toLeaves = each((name) => `LIMIT ${name} TO ALL; LIMIT ${name} REMOVE ANCESTORS USING ${name}.parent`);
  const seed = `REM(${dimensions.map((name, axis) => `${name} * ${7919 + axis * 2088}.0`).join(' + ')} + d0 * 1.0 * d1, 46337)`;
  const noise = `REM(${seed} * ${seed}, 1009)`;
  const setUp = `${trees.map((tree, axis) => defineTree(tree, dimensions[axis], listing)).join('')}
DEFINE roll AGGMAP\nAGGMAP\n${each((name) => `RELATION ${name}.parent`)}END
DEFINE spread AGGMAP\nALLOCMAP\n${each((name) => `RELATION ${name}.parent OPERATOR PROPORTIONAL`)}END
DEFINE sales ${type} <${dimensions.join(' ')}>
${toLeaves}sales = IF ${noise} LT ${Math.round(1009 * naShare)} THEN NA ELSE REM(${noise}, 100) + 1\nALLSTAT\n`;
  const toTop = each((name) => `LIMIT ${name} TO ${name}.rank EQ 1`);
  return { setUp, dimensions, toLeaves, toTop, cells: trees.reduce((cells, { size }) => cells * size, 1) };
}

const BUDGET: Cube = {
  setUp: DIMENSIONS + defineCube('sales'),
  dimensions: ['store', 'product', 'period'],
  toLeaves: TO_LEAVES,
  toTop: TO_TOP,
  cells: CELLS,
};

const WORKS = ['AGGREGATE', 'ALLOCATE', 'c = '];

/** The first run of each work, in nanoseconds for a cell. */
async function timesOf(cube: Cube, { name, type = 'DECIMAL', scattered }: Shape): Promise<number[]> {
  const { setUp, dimensions, toLeaves, toTop, cells } = cube;
  const over = `${type} <${dimensions.join(' ')}>`;
  const scatter = dimensions.map((name) => `LIMIT ${name} TO REM(${name} * ${name} + 3 * ${name}, 11) LT 8\n`).join('');
  const run = await batch(`COMMAS = NO; DECIMALS = 255\n${setUp}${toLeaves}SHOW TOTAL(sales); ALLSTAT
AGGREGATE sales USING roll\n${toTop}SHOW TOTAL(sales); sales = sales * 1.1; SHOW TOTAL(sales)
ALLOCATE sales USING spread\n${toLeaves}SHOW TOTAL(sales); ALLSTAT
DEFINE b ${over}; DEFINE c ${over}; b = sales / 2; c = b\n${scattered ? scatter : ''}c = sales * 1.1 + b
SHOW ${dimensions.map((name) => `STATLEN(${name})`).join(' * ')}`);
  const [leaves, top, target, spread, inStatus] = run.lines.map(Number);
  const tolerance = type === 'SHORTDECIMAL' ? 1e-5 : 1e-9;
  agree(`AGGREGATE, ${name}`, top, leaves, tolerance);
  agree(`ALLOCATE, ${name}`, spread, target, tolerance);
  return WORKS.map((work) => ((run.timesOf(work).at(-1) as number) * 1e6) / (work === 'c = ' ? inStatus : cells));
}

export const shapes: Suite = {
  name: 'shapes',
  async run(table) {
    const usual = [];
    while (usual.length < 3) usual.push(await timesOf(BUDGET, { name: 'the budget cube' }));
    const times = new Map<string, number[]>();
    for (const shape of SHAPES) times.set(shape.name, await timesOf(cubeOf(shape), shape));
    for (const [at, work] of ['AGGREGATE', 'ALLOCATE', 'c = a * 1.1 + b'].entries()) {
      const beside = {
        unit: 'ns a cell',
        peer: 'the budget cube',
        peerMs: median(usual.map((run) => run[at])),
        goal: 1 / 3,
      };
      const rows = Array.from(times, ([name, own]) => ({ work: name, ms: own[at], ...beside }));
      table.push(...middleAndWorst(`${work} in other shapes`, rows));
    }
  },
};
