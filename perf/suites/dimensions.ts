import { Engine } from 'prorata';
import { memoryGrowth, timeGrowth, withLibrary } from '../runs.ts';
import { agree, type BatchRun, batch, type Suite, time } from '../suite.ts';

const addingOneByOne = (count: number): string => `DEFINE key DIMENSION TEXT; DEFINE v INTEGER <key>
DEFINE fill PROGRAM
PROGRAM
VARIABLE n INTEGER
n = 0
WHILE n LT ${count}
  DO
  n = n + 1
  MAINTAIN key ADD JOINCHARS('k' n)
  v(key n) = 1
  DOEND
END`;

async function runAdding(count: number): Promise<BatchRun> {
  const run = await batch(`${addingOneByOne(count)}\nfill\nSHOW TOTAL(v) EQ ${count}`);
  agree('the values added', Number(run.lines[0] === 'yes'), 1);
  return run;
}

function addThroughLibrary(count: number): number {
  return withLibrary(addingOneByOne(count), 2 ** 27, ({ once }) => once('fill'));
}

export const dimensions: Suite = {
  name: 'dimensions',
  async run(table) {
    const runs = [await runAdding(100_000), await runAdding(1_000_000)];
    const row = timeGrowth('MAINTAIN ADD and a store, a million times', runs, 'fill');
    table.push(row, memoryGrowth('  its memory', runs, await batch('SHOW 1')), {
      ...row,
      work: '  through the library',
      peerMs: addThroughLibrary(100_000),
      ms: addThroughLibrary(1_000_000),
    });
    const engine = new Engine();
    engine.run(`DEFINE x DIMENSION INTEGER; DEFINE y DIMENSION INTEGER; MAINTAIN x ADD 2000; MAINTAIN y ADD 2000
      DEFINE a DECIMAL <x y>; DEFINE b DECIMAL <x y>; a = x * y
      DEFINE gross FORMULA a * 1.2; DEFINE net FORMULA gross - a / 10`);
    const total = (): number => engine.evaluate('TOTAL(b)').values[0] as number;
    const ms = time(() => engine.run('b = net'));
    const ours = total();
    const peerMs = time(() => engine.run('b = a * 1.2 - a / 10'));
    agree('the formula', ours, total());
    table.push({ work: 'two nested formulas over 4 million cells', ms, peer: 'written out', peerMs, goal: 1 / 1.5 });
    engine.close();
  },
};
