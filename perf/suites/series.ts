import { middleAndWorst, withLibrary } from '../runs.ts';
import { agree, batch, numpy, type Row, type Suite } from '../suite.ts';
import { AXES, defineShape, LARGE, limitShape, SHAPES, type Shape, SMALL } from '../time-cubes.ts';

type Peer = Record<string, { ms: number; squares: number }>;

function jobsFor(shape: Shape): { setUp: string; jobs: { name: string; statement: string; check: string }[] } {
  const time = AXES[shape.time];
  const others = AXES.filter((axis) => axis !== time).join(' ');
  const calls = {
    TOTAL: `sums = TOTAL(sales ${others})`,
    LAG: `result = LAG(sales, 1, ${time})`,
    CUMSUM: `result = CUMSUM(sales, ${time})`,
    MOVINGTOTAL: `result = MOVINGTOTAL(sales, -2, 0, 1, ${time})`,
    RANK: `result = RANK(sales MIN BASEDON ${time})`,
  };
  const setUp = `${defineShape(shape)}
DEFINE result ${shape.type} <a b c>; DEFINE sums ${shape.type} <${others}>; result = 0; sums = 0
${limitShape(shape)}`;
  const jobs = Object.entries(calls).map(([name, statement]) => {
    return { name, statement, check: `TOTAL(${statement.split(' ')[0]} ** 2)` };
  });
  return { setUp, jobs };
}

/** By function: its first run in a new process, and a later one through the library, where the journal is on. */
async function measure(shape: Shape, peer: Peer | undefined): Promise<{ name: string; first: Row; later: Row }[]> {
  const { setUp, jobs } = jobsFor(shape);
  const run = await batch(`${setUp}\n${jobs.map(({ statement, check }) => `${statement}\nSHOW ${check}`).join('\n')}`);
  const cells = shape.sizes.reduce((count, size) => count * size);
  return withLibrary(setUp, cells, (library) =>
    jobs.map(({ name, statement, check }, index) => {
      const ms = library.again(statement, shape === SMALL ? 30 : 3);
      for (const ours of [Number(run.lines[index]), library.number(check)]) {
        agree(`${name}, ${shape.name}`, ours, peer?.[name].squares);
      }
      const row = { work: shape.name, peer: 'NumPy', peerMs: peer?.[name].ms, goal: 2 };
      return { name, first: { ...row, ms: run.timesOf(statement)[0] }, later: { ...row, ms } };
    }),
  );
}

async function wholeCubes(table: Row[]): Promise<void> {
  const shapes = [SMALL, LARGE, ...SHAPES];
  const peers = numpy<Peer[]>('series.py', JSON.stringify(shapes));
  const measured = [];
  for (const [index, shape] of shapes.entries()) measured.push(await measure(shape, peers?.[index]));
  for (const [index, { name }] of measured[0].entries()) {
    const [small, large, ...usual] = measured.map((rows) => rows[index]);
    table.push(
      { ...large.first, work: `${name}, ${LARGE.name}, first run` },
      { ...large.later, work: '  again, through the library' },
      ...middleAndWorst(
        `${name}, 3 million cells, first run`,
        usual.map(({ first }) => first),
      ),
      ...middleAndWorst(
        '  again, through the library',
        usual.map(({ later }) => later),
      ),
      { ...small.later, work: `${name}, ${SMALL.name}, through the library` },
    );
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
  table.push({ work: 'CUMSUM inside FOR, 200,000 periods', ms, peer: '20,000 periods', peerMs, goal: 1 / 12 });
}

export const series: Suite = {
  name: 'series',
  async run(table) {
    await wholeCubes(table);
    await periodByPeriod(table);
  },
};
