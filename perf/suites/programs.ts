// Programs that go over a million cells one by one. peers/programs.py does the same in CPython, on NumPy arrays.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from '../../src/language/lexer.ts';
import { memoryGrowth, timeGrowth, withLibrary } from '../runs.ts';
import { agree, type BatchRun, batch, inFolder, numpy, type Suite } from '../suite.ts';

const SIDE = 1000;

const CUBE = `DEFINE a DIMENSION INTEGER; MAINTAIN a ADD ${SIDE}; DEFINE b DIMENSION INTEGER; MAINTAIN b ADD ${SIDE}
DEFINE x DECIMAL <a b>; DEFINE y DECIMAL <a b>; x = a + b; y = 0; COMMAS = NO`;

const TAX =
  'DEFINE tax PROGRAM DECIMAL\nPROGRAM\nARGUMENT v DECIMAL\nIF v GT 500 THEN RETURN v * 0.4\nRETURN v * 0.2\nEND';

const LOOPS = {
  cells: {
    work: 'FOR over a million cells, 3 statements each',
    body: 'VARIABLE sum DECIMAL; sum = 0\nFOR b a DO\nIF x GT 500 THEN y = x * 1.1 ELSE y = x\nsum = sum + y\nDOEND',
  },
  nested: { work: 'FOR inside FOR, one formula', body: 'FOR b DO\nFOR a DO\ny = x * 1.1 + 2\nDOEND\nDOEND' },
  lagged: { work: 'FOR with a recurrence by LAG', body: 'FOR b a\ny = NAFILL(LAG(y, 1, a), 0) * 0.5 + x' },
  calls: { work: 'FOR that calls a program for each cell', body: 'FOR b a\ny = tax(x)' },
  qualified: {
    work: 'WHILE with qualified cells, a million passes',
    body: `VARIABLE i INTEGER; i = 0\nWHILE i LT ${SIDE * SIDE} DO\ni = i + 1
      y(a REM(i, ${SIDE}) + 1, b 5) = y(a REM(i, ${SIDE}) + 1, b 5) + x(a 3, b REM(i, ${SIDE}) + 1)\nDOEND`,
  },
};

/** As a tool would write it: five lines for each product. */
function script(lines: number): string {
  const products = Array.from(
    { length: lines / 5 },
    (_, at) => `MAINTAIN p ADD 'P${at}'
v(p 'P${at}', m ${(at % 12) + 1}) = ${at}.5
LIMIT p TO 'P${at}'
v = NAFILL(v, 0) * 1.1 + ${at}
IF v(m 1) GT 1e9 THEN SHOW 'large'`,
  );
  return `DEFINE p DIMENSION TEXT; DEFINE m DIMENSION INTEGER; MAINTAIN m ADD 12; DEFINE v DECIMAL <m p>\n${products.join('\n')}`;
}

export const programs: Suite = {
  name: 'programs',
  async run(table) {
    const peer = numpy<Record<string, { ms: number; total: number }>>('programs.py', String(SIDE));
    for (const [name, { work, body }] of Object.entries(LOOPS)) {
      const setUp = `${CUBE}\n${TAX}\nDEFINE job PROGRAM\nPROGRAM\n${body}\nEND`;
      const run = await batch(`${setUp}\njob\nSHOW TOTAL(y)`);
      const [ms, total] = withLibrary(setUp, 2 * SIDE * SIDE, ({ again, number }) => [
        again('y = 0; job', 1),
        number('TOTAL(y)'),
      ]);
      for (const ours of [Number(run.lines.at(-1)), total]) agree(work, ours, peer?.[name].total);
      const beside = { peer: 'CPython', peerMs: peer?.[name].ms, goal: 2 };
      table.push(
        { work: `${work}, first run`, ms: run.timesOf('job')[0], ...beside },
        { work: '  again, through the library', ms, ...beside },
      );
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
      const runs: BatchRun[] = [];
      for (const lines of [10_000, 100_000]) runs.push(await batch(`INFILE ${write('long.dml', script(lines))}`));
      table.push(
        timeGrowth('a script of 100,000 lines', runs, 'INFILE'),
        memoryGrowth('  its memory', runs, await batch('SHOW 1')),
      );
    });
  },
};
