// A model of 50 lines, 10 of them inputs, over 36 months and 12,000 stores. peers/models.py has the same equations.
import { agree, batch, median, numpy, type Suite } from '../suite.ts';

const [LINES, INPUTS, MONTHS, STORES] = [50, 10, 36, 12_000];

function equation(line: number): string {
  const [a, b, c] = [line - 1, line - 7, line % INPUTS].map((source) => `l${source}`);
  if (line === 20) return 'l20 = NAFILL(LAG(l22, 1, period), 0) * 0.5';
  const forms = [`${a} + ${b}`, `${a} - ${b} * 0.25`, `${a} * ${c} / 1000`, `MAX(${a}, ${b}) - ${c}`];
  return `l${line} = ${forms[line % forms.length]}`;
}

const CIRCLE = ['l10 = 0.05 * (l0 + l11) / 2', 'l11 = l0 + l1 + l10 - l12', 'l12 = 0.3 * l10'];

function script(axes: string, equations: readonly string[], last: string): string {
  const lines = Array.from({ length: LINES }, (_, line) => `'L${line}'`);
  return [
    `DEFINE line DIMENSION TEXT; MAINTAIN line ADD ${lines.join(' ')}`,
    `DEFINE period DIMENSION INTEGER; MAINTAIN period ADD ${MONTHS}`,
    `DEFINE store DIMENSION INTEGER; MAINTAIN store ADD ${STORES}`,
    `DEFINE plan DECIMAL <${axes}>; DEFINE pnl MODEL`,
    ['MODEL', 'DIMENSION line period', ...equations.toReversed(), 'END'].join('\n'),
    ...new Array(5).fill('plan = REM(store * 7 + period * 13 + line * 101, 997) + 100\npnl plan NOWARN'),
    `COMMAS = NO; SHOW TOTAL(plan(line '${last}'))`,
  ].join('\n');
}

export const models: Suite = {
  name: 'models',
  async run(table) {
    const straight = Array.from({ length: LINES - INPUTS }, (_, index) => equation(INPUTS + index));
    const cases = [
      ...['store period line', 'period line store', 'line period store'].map((axes) => ({ axes, kind: 'straight' })),
      { axes: 'store period line', kind: 'circle' },
    ];
    for (const { axes, kind } of cases) {
      const isCircle = kind === 'circle';
      const run = await batch(script(axes, isCircle ? CIRCLE : straight, isCircle ? 'L11' : 'L49'));
      const peer = numpy<{ ms: number; total: number }>('models.py', kind, axes);
      const work = `${isCircle ? '3 simultaneous equations' : '50-line model, 21.6M cells'} <${axes}>`;
      agree(work, Number(run.lines.at(-1)), peer?.total, isCircle ? 1e-4 : undefined);
      const times = run.timesOf('pnl');
      table.push({ work, ms: median(times), peer: 'NumPy', peerMs: peer?.ms, goal: 2 });
      table.push({ work: '  its first run in a new process', ms: times[0] });
    }
  },
};
