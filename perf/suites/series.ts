import { DIMENSIONS, defineCube, LEVELS } from '../budget-cube.ts';
import { agree, batch, median, numpy, type Row, type Suite } from '../suite.ts';

const NAMES = Object.keys(LEVELS);
const others = (along: string): string => NAMES.filter((name) => name !== along).join(' ');

const FUNCTIONS: Readonly<Record<string, (along: string) => string>> = {
  TOTAL: (along) => `TOTAL(sales ${others(along)})`,
  LAG: (along) => `LAG(sales, 1, ${along})`,
  CUMSUM: (along) => `CUMSUM(sales, ${along})`,
  MOVINGTOTAL: (along) => `MOVINGTOTAL(sales, -2, 0, 1, ${along})`,
  RANK: (along) => `RANK(sales MIN BASEDON ${along})`,
};

async function wholeCubes(table: Row[]): Promise<void> {
  const jobs = Object.entries(FUNCTIONS).flatMap(([name, call]) =>
    NAMES.map((along) => {
      const target = name === 'TOTAL' ? `over.${along}` : 'result';
      return { key: `${name} ${along}`, target, statement: `${target} = ${call(along)}` };
    }),
  );
  const run = await batch(`${DIMENSIONS}${defineCube('sales')}
DEFINE result VARIABLE DECIMAL <${NAMES.join(' ')}>
${NAMES.map((along) => `DEFINE over.${along} VARIABLE DECIMAL <${others(along)}>`).join('\n')}
COMMAS = NO
${jobs.map(({ statement, target }) => `${`${statement}\n`.repeat(3)}SHOW TOTAL(${target} * ${target})`).join('\n')}`);
  const peer = numpy<Record<string, { ms: number; squares: number }>>('series.py');
  for (const [index, { key, statement }] of jobs.entries()) {
    agree(statement, Number(run.lines[index]), peer?.[key].squares);
    const work = `${statement.split(' = ')[1]}, 31.5 million cells`;
    table.push({ work, ms: median(run.timesOf(statement)), peer: 'NumPy', peerMs: peer?.[key].ms, goal: 2 });
  }
}

/** Ten times the periods may take about ten times as long, and not a hundred. */
async function periodByPeriod(table: Row[]): Promise<void> {
  const loop = async (periods: number): Promise<number> => {
    const run = await batch(`DEFINE t DIMENSION INTEGER; MAINTAIN t ADD ${periods}
DEFINE flow VARIABLE DECIMAL <t>; DEFINE stock VARIABLE DECIMAL <t>; flow = 1; COMMAS = NO
DEFINE walk PROGRAM\nPROGRAM\nFOR t\n  stock = CUMSUM(flow, t)\nEND
walk
SHOW stock(t ${periods})`);
    agree('CUMSUM inside FOR', Number(run.lines[0]), periods);
    return run.timesOf('walk')[0];
  };
  const [ms, peerMs] = [await loop(200_000), await loop(20_000)];
  table.push({ work: 'CUMSUM inside FOR, 200,000 periods', ms, peer: '20,000 periods', peerMs, goal: 1 / 15 });
}

export const series: Suite = {
  name: 'series',
  async run(table) {
    await wholeCubes(table);
    await periodByPeriod(table);
  },
};
