// A model of 50 lines, 10 of them inputs, over 36 months and many stores. peers/models.py has the same equations.
import { withLibrary } from '../runs.ts';
import { agree, batch, numpy, type Suite } from '../suite.ts';

const [LINES, INPUTS, MONTHS] = [50, 10, 36];

function equation(line: number): string {
  const [a, b, c] = [line - 1, line - 7, line % INPUTS].map((source) => `l${source}`);
  if (line === 20) return 'l20 = NAFILL(LAG(l22, 1, period), 0) * 0.5';
  const forms = [`${a} + ${b}`, `${a} - ${b} * 0.25`, `${a} * ${c} / 1000`, `MAX(${a}, ${b}) - ${c}`];
  return `l${line} = ${forms[line % forms.length]}`;
}

const CIRCLE = ['l10 = 0.05 * (l0 + l11) / 2', 'l11 = l0 + l1 + l10 - l12', 'l12 = 0.3 * l10'];

function setUp(axes: string, stores: number, equations: readonly string[]): string {
  const lines = Array.from({ length: LINES }, (_, line) => `'L${line}'`);
  return [
    `DEFINE line DIMENSION TEXT; MAINTAIN line ADD ${lines.join(' ')}`,
    `DEFINE period DIMENSION INTEGER; MAINTAIN period ADD ${MONTHS}`,
    `DEFINE store DIMENSION INTEGER; MAINTAIN store ADD ${stores}`,
    `DEFINE plan DECIMAL <${axes}>; DEFINE pnl MODEL`,
    ['MODEL', 'DIMENSION line period', ...equations.toReversed(), 'END'].join('\n'),
  ].join('\n');
}

const RUN = 'plan = REM(store * 7 + period * 13 + line * 101, 997) + 100\npnl plan NOWARN';

const CASES = [
  ...[120, 1200, 12_000].map((stores) => ({ axes: 'store period line', kind: 'straight', stores })),
  ...['period line store', 'line period store'].map((axes) => ({ axes, kind: 'straight', stores: 12_000 })),
  { axes: 'store period line', kind: 'circle', stores: 12_000 },
];

export const models: Suite = {
  name: 'models',
  async run(table) {
    const straight = Array.from({ length: LINES - INPUTS }, (_, index) => equation(INPUTS + index));
    for (const { axes, kind, stores } of CASES) {
      const isCircle = kind === 'circle';
      const definitions = setUp(axes, stores, isCircle ? CIRCLE : straight);
      const check = `TOTAL(plan(line '${isCircle ? 'L11' : 'L49'}'))`;
      const run = await batch(`${definitions}\n${RUN}\nCOMMAS = NO; SHOW ${check}`);
      const [ms, total] = withLibrary(definitions, LINES * MONTHS * stores, ({ again, number }) => [
        again(RUN),
        number(check),
      ]);
      const peer = numpy<{ ms: number; total: number }>('models.py', kind, axes, String(stores));
      const work = `${isCircle ? '3 simultaneous equations' : '50-line model'} <${axes}>, ${stores.toLocaleString('en-US')} stores`;
      for (const ours of [Number(run.lines.at(-1)), total]) agree(work, ours, peer?.total, isCircle ? 1e-4 : 1e-7);
      const beside = { peer: 'NumPy', peerMs: peer?.ms, goal: 2 };
      table.push(
        { work: `${work}, first run`, ms: run.timesOf('pnl')[0], ...beside },
        { work: '  again, through the library', ms, ...beside },
      );
    }
  },
};
