// Programs that go over a million cells one by one. peers/programs.py does the same in CPython, on NumPy arrays.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from '../../src/language/lexer.ts';
import { agree, batch, inFolder, median, numpy, type Suite } from '../suite.ts';

const SIDE = 1000;

const CUBE = `DEFINE a DIMENSION INTEGER; MAINTAIN a ADD ${SIDE}; DEFINE b DIMENSION INTEGER; MAINTAIN b ADD ${SIDE}
DEFINE x DECIMAL <a b>; DEFINE y DECIMAL <a b>; x = a + b; y = 0; COMMAS = NO`;

const LOOPS = {
  cells: {
    work: 'FOR over 1M cells, 3 statements each',
    body: 'VARIABLE sum DECIMAL; sum = 0\nFOR b a DO\nIF x GT 500 THEN y = x * 1.1 ELSE y = x\nsum = sum + y\nDOEND\nSHOW sum',
  },
  qualified: {
    work: 'WHILE with qualified cells, 1M passes',
    body: `VARIABLE i INTEGER; i = 0\nWHILE i LT ${SIDE * SIDE} DO\ni = i + 1
      y(a REM(i, ${SIDE}) + 1, b 5) = y(a REM(i, ${SIDE}) + 1, b 5) + x(a 3, b REM(i, ${SIDE}) + 1)\nDOEND\nSHOW TOTAL(y)`,
  },
};

function script(lines: number): string {
  return `DEFINE n INTEGER; n = 0\n${'n = n + 1\n'.repeat(lines)}`;
}

export const programs: Suite = {
  name: 'programs',
  async run(table) {
    const peer = numpy<Record<string, { ms: number; total: number }>>('programs.py', String(SIDE));
    for (const [name, { work, body }] of Object.entries(LOOPS)) {
      const run = await batch(`${CUBE}\nDEFINE job PROGRAM\nPROGRAM\n${body}\nEND\n${'y = 0\njob\n'.repeat(5)}`);
      agree(work, Number(run.lines.at(-1)), peer?.[name].total);
      table.push({ work, ms: median(run.timesOf('job')), peer: 'CPython', peerMs: peer?.[name].ms, goal: 2 });
    }
    await inFolder(async (folder) => {
      const write = (name: string, text: string): string => {
        writeFileSync(join(folder, name), text);
        return quote(join(folder, name));
      };
      const rows = Array.from(
        { length: SIDE * SIDE },
        (_, row) => `${(row % SIDE) + 1},${Math.floor(row / SIDE) + 1},2.5`,
      );
      const read = await batch(
        `${CUBE}\nFILEREAD FILEOPEN(${write('y.csv', rows.join('\n'))} READ) CSV a b y\nSHOW TOTAL(y)`,
      );
      agree('FILEREAD', Number(read.lines.at(-1)), rows.length * 2.5);
      table.push({ work: 'FILEREAD of 1M CSV records', ms: read.timesOf('FILEREAD')[0] });
      const times: number[] = [];
      for (const lines of [10_000, 100_000]) {
        times.push((await batch(`INFILE ${write('long.dml', script(lines))}`)).timesOf('INFILE')[0]);
      }
      table.push({
        work: 'a script of 100,000 lines',
        ms: times[1],
        peer: '10,000 lines',
        peerMs: times[0],
        goal: 1 / 12,
      });
    });
  },
};
