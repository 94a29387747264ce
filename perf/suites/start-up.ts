import { execFileSync } from 'node:child_process';
import { median, type Suite } from '../suite.ts';

/** Extra certificates would slow both sides alike, and flatter the ratio. */
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

const SMALL_JOB = 'DEFINE d DIMENSION INTEGER; MAINTAIN d ADD 12; DEFINE v DECIMAL <d>; v = d * 1.1; REPORT v';
const RUNS = [
  { work: 'node -e 0', args: ['-e', '0'] },
  { work: "prorata run -e 'SHOW 1'", args: ['dist/prorata.js', 'run', '-e', 'SHOW 1'], goal: 1 / 2 },
  { work: 'a run that defines, assigns and reports', args: ['dist/prorata.js', 'run', '-e', SMALL_JOB] },
  {
    work: "the library, from import to 'SHOW 1'",
    args: ['-e', "import('./dist/index.js').then(({ Engine }) => new Engine().run('SHOW 1'))"],
  },
];

export const startUp: Suite = {
  name: 'start-up',
  run(table) {
    // In turns, so that a busy moment falls on all of them.
    const rounds = Array.from({ length: 15 }, () =>
      RUNS.map(({ args }) => {
        const start = performance.now();
        execFileSync(process.execPath, args, { env });
        return performance.now() - start;
      }),
    );
    const [bare, ...ours] = RUNS.map(({ work, goal }, at) => ({ work, goal, ms: median(rounds.map((ms) => ms[at])) }));
    table.push(...ours.map((row) => ({ ...row, peer: bare.work, peerMs: bare.ms })));
  },
};
