// The budget cube: 556 stores x 1,111 products x 51 periods, 31.5 million cells of which 18 million are leaves.
// peers/budget_cube.py builds the same cells in NumPy.

/** How many values each level has, from the leaves up. A dimension lists its levels in that order. */
export const LEVELS = { store: [500, 50, 5, 1], product: [1000, 100, 10, 1], period: [36, 12, 3] };
export type Levels = typeof LEVELS;
export const CELLS = 556 * 1111 * 51;

/** The same cube with 10 to the `power` products. */
export function withProducts(power: number): Levels {
  return { ...LEVELS, product: Array.from({ length: power + 1 }, (_, level) => 10 ** (power - level)) };
}

function defineDimension([name, levels]: [string, number[]]): string {
  const labels = (level: number): string[] =>
    Array.from({ length: levels[level] }, (_, at) => `'${name}.${level}.${at}'`);
  const lines = [
    `DEFINE ${name} DIMENSION TEXT`,
    `MAINTAIN ${name} ADD ${levels.flatMap((_, level) => labels(level)).join(' ')}`,
    `DEFINE ${name}.parent RELATION ${name} <${name}>`,
  ];
  for (let level = 1; level < levels.length; level++) {
    const [children, fanOut] = [labels(level - 1), levels[level - 1] / levels[level]];
    labels(level).forEach((parent, at) => {
      lines.push(
        `LIMIT ${name} TO ${children[at * fanOut]} TO ${children[(at + 1) * fanOut - 1]}`,
        `${name}.parent = ${parent}`,
      );
    });
  }
  return lines.join('\n');
}

const relations = (clause: string): string =>
  Object.keys(LEVELS)
    .map((name) => `RELATION ${name}.parent ${clause}`)
    .join('\n');

/** The dimensions, the aggmap `roll` and the allocation map `spread`. */
export function defineDimensions(levels: Levels): string {
  return `${Object.entries(levels).map(defineDimension).join('\n')}
ALLSTAT
DEFINE roll AGGMAP\nAGGMAP\n${relations('')}\nEND
DEFINE spread AGGMAP\nALLOCMAP\n${relations('OPERATOR PROPORTIONAL')}\nEND
`;
}

const toLeaves = (levels: Levels): string =>
  Object.entries(levels)
    .map(([name, [leaves]]) => `LIMIT ${name} TO FIRST ${leaves}\n`)
    .join('');

export const DIMENSIONS = defineDimensions(LEVELS);
export const TO_LEAVES = toLeaves(LEVELS);
export const TO_TOP = 'LIMIT store TO LAST 1; LIMIT product TO LAST 1; LIMIT period TO LAST 3\n';

// A square modulo a prime scatters NA in a way that no branch predictor learns.
const SEED = 'REM(store * 7919 + product * 10007 + period * 131 + store * product, 46337)';
const NOISE = `REM(${SEED} * ${SEED}, 1009)`;

/** Gives every leaf a whole number from 1 to 1,009, or NA for the given share of them. */
export function defineCube(variable: string, type = 'DECIMAL', naShare = 0.4, levels = LEVELS): string {
  return `DEFINE ${variable} VARIABLE ${type} <store product period>
${toLeaves(levels)}${variable} = IF ${NOISE} LT ${Math.round(1009 * naShare)} THEN NA ELSE ${NOISE} + 1\nALLSTAT\n`;
}
