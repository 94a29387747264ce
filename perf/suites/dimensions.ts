import { Engine } from '../../src/index.ts';
import { agree, batch, type Suite, time } from '../suite.ts';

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
END
fill
SHOW TOTAL(v) EQ ${count}`;

async function timeAdding(count: number): Promise<number> {
  const run = await batch(addingOneByOne(count));
  agree('the values added', Number(run.lines[0] === 'yes'), 1);
  return run.timesOf('fill')[0];
}

export const dimensions: Suite = {
  name: 'dimensions',
  async run(table) {
    table.push({
      work: 'MAINTAIN ADD and a store, a million times',
      ms: await timeAdding(1_000_000),
      peer: 'ten runs of 100,000',
      peerMs: 10 * (await timeAdding(100_000)),
      goal: 1 / 2,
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
