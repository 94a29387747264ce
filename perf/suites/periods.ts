// Ten years of daily figures for 3,000 stores, taken to months and back. peers/periods.py does the same.
import { timeGrowth, withLibrary } from '../runs.ts';
import { agree, type BatchRun, batch, numpy, type Row, type Suite } from '../suite.ts';

const JOBS = {
  sum: 'monthly = TCONVERT(daily, month, SUM)',
  average: 'monthly = TCONVERT(daily, month, AVERAGE)',
  split: 'daily = TCONVERT(monthly, day, SPLIT)',
  repeat: 'daily = TCONVERT(monthly, day, REPEAT)',
};

const TEXTS = [
  "label = TO_CHAR(day, 'YYYY-MM-DD')",
  'stamp = label',
  "part = IF label LIKE '%-01' THEN EXTCHARS(label, 1, 7) ELSE NA",
];

async function textAndDates(days: number): Promise<BatchRun> {
  const run =
    await batch(`DEFINE day DIMENSION DAY; MAINTAIN day ADD '01JAN2000'; MAINTAIN day ADD ${days - 1} PERIODS LAST
DEFINE label TEXT <day>; DEFINE part TEXT <day>; DEFINE stamp DATE <day>; COMMAS = NO
${TEXTS.join('\n')}
SHOW COUNT(stamp EQ day)`);
  agree('dates written and read back', Number(run.lines[0]), days);
  return run;
}

async function conversions(table: Row[], daysFirst: boolean): Promise<void> {
  const axes = (time: string): string => (daysFirst ? `<${time} store>` : `<store ${time}>`);
  const setUp = `DEFINE day DIMENSION DAY; MAINTAIN day ADD '01JAN2020' '31DEC2029'
DEFINE month DIMENSION MONTH; MAINTAIN month ADD 'JAN20' 'DEC29'
DEFINE store DIMENSION INTEGER; MAINTAIN store ADD 3000
DEFINE daily DECIMAL ${axes('day')}; DEFINE monthly DECIMAL ${axes('month')}; COMMAS = NO
daily = REM(REM(day * 131 + store * 7919, 46337) ** 2, 1009)
daily = IF daily LT 400 THEN NA ELSE daily`;
  const check = (job: string): string => `TOTAL(${job.split(' ')[0]} ** 2)`;
  const steps = Object.values(JOBS).map((job) => `${job}\nSHOW ${check(job)}`);
  const run = await batch(`${setUp}\n${steps.join('\n')}`);
  const peer = numpy<Record<string, { ms: number; squares: number }>>('periods.py', daysFirst ? 'C' : 'F');
  withLibrary(setUp, 3653 * 3000, ({ again, number }) => {
    for (const [index, [key, job]] of Object.entries(JOBS).entries()) {
      const ms = again(job);
      for (const ours of [Number(run.lines[index]), number(check(job))]) agree(job, ours, peer?.[key].squares);
      const beside = { peer: 'NumPy', peerMs: peer?.[key].ms, goal: 2 };
      table.push(
        {
          work: `${job.split(' = ')[1]}, 11 million cells ${axes('day')}, first run`,
          ms: run.timesOf(job)[0],
          ...beside,
        },
        { work: '  again, through the library', ms, ...beside },
      );
    }
  });
}

export const periods: Suite = {
  name: 'periods',
  async run(table) {
    for (const daysFirst of [true, false]) await conversions(table, daysFirst);
    const runs = [await textAndDates(100_000), await textAndDates(1_000_000)];
    table.push(...TEXTS.map((statement) => timeGrowth(`${statement}, a million`, runs, statement.slice(0, 7))));
  },
};
