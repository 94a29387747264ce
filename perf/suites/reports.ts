import { join } from 'node:path';
import { Engine, quote } from 'prorata';
import { memoryGrowth, timeGrowth } from '../runs.ts';
import { agree, type BatchRun, batch, inFolder, type Row, type Suite, time } from '../suite.ts';

const SIDE = 1000;
const valuesOf = (prefix: string): string => Array.from({ length: SIDE }, (_, at) => `'${prefix}${at}'`).join(' ');

/** The same rows by the formatter that Node has built in. */
function byIntl(): string {
  const { format } = new Intl.NumberFormat('en-US', { minimumFractionDigits: 2 });
  let text = '';
  for (let row = 1; row <= SIDE; row++) {
    text += `r${row - 1}`.padEnd(14);
    for (let column = 1; column <= SIDE; column++) text += format((column * row) / 4).padStart(11);
    text += '\n';
  }
  return text;
}

async function growthRows(folder: string): Promise<Row[]> {
  const [idle, rows]: [BatchRun, Row[]] = [await batch('SHOW 1'), []];
  for (const statement of ['REPORT v', `EXPORT v TO FILE ${quote(join(folder, 'v.csv'))}`]) {
    const runs: BatchRun[] = [];
    for (const sides of [SIDE / 10, SIDE]) {
      const dimensions = `DEFINE top DIMENSION INTEGER; MAINTAIN top ADD ${SIDE}; DEFINE side DIMENSION INTEGER; MAINTAIN side ADD ${sides}`;
      runs.push(await batch(`${dimensions}\nDEFINE v DECIMAL <top side>; v = top * side / 4\n${statement}`));
    }
    const [command] = statement.split(' ');
    const work = `${command} of a million cells in a batch run`;
    rows.push(timeGrowth(work, runs, command), memoryGrowth(work, runs, idle));
  }
  return rows;
}

export const reports: Suite = {
  name: 'reports',
  async run(table) {
    const engine = new Engine();
    engine.run(`DEFINE top DIMENSION TEXT; MAINTAIN top ADD ${valuesOf('c')}
      DEFINE side DIMENSION TEXT; MAINTAIN side ADD ${valuesOf('r')}
      DEFINE v VARIABLE DECIMAL <top side>; v = top * side / 4; LSIZE = 20000`);
    agree('the text of the report', Number(engine.run('REPORT NOHEAD v') === byIntl()), 1);
    const wide = time(() => engine.run('REPORT NOHEAD v'));
    table.push({
      work: 'REPORT of a million cells',
      ms: wide,
      peer: 'a loop over Intl.NumberFormat',
      peerMs: time(byIntl),
    });
    engine.run('LSIZE = 80');
    const panels = time(() => engine.run('REPORT v'));
    table.push({ work: 'the same in 167 panels', ms: panels, peer: 'in one', peerMs: wide });
    engine.close();
    table.push(...(await inFolder(growthRows)));
  },
};
