// Ten years of daily figures for 3,000 stores, taken to months and back. peers/periods.py does the same.
import { agree, batch, median, numpy, type Suite } from '../suite.ts';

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

async function textAndDates(days: number): Promise<number[]> {
  const run =
    await batch(`DEFINE day DIMENSION DAY; MAINTAIN day ADD '01JAN2000'; MAINTAIN day ADD ${days - 1} PERIODS LAST
DEFINE label TEXT <day>; DEFINE part TEXT <day>; DEFINE stamp DATE <day>; COMMAS = NO
${TEXTS.join('\n')}
SHOW COUNT(stamp EQ day)`);
  agree('dates written and read back', Number(run.lines[0]), days);
  return TEXTS.map((statement) => run.timesOf(statement.slice(0, 7))[0]);
}

export const periods: Suite = {
  name: 'periods',
  async run(table) {
    const steps = Object.values(JOBS).map((job) => `${`${job}\n`.repeat(5)}SHOW TOTAL(${job.split(' ')[0]} ** 2)`);
    const run = await batch(`DEFINE day DIMENSION DAY; MAINTAIN day ADD '01JAN2020' '31DEC2029'
DEFINE month DIMENSION MONTH; MAINTAIN month ADD 'JAN20' 'DEC29'
DEFINE store DIMENSION INTEGER; MAINTAIN store ADD 3000
DEFINE daily DECIMAL <day store>; DEFINE monthly DECIMAL <month store>; COMMAS = NO
daily = REM(REM(day * 131 + store * 7919, 46337) ** 2, 1009)
daily = IF daily LT 400 THEN NA ELSE daily
${steps.join('\n')}`);
    const peer = numpy<Record<string, { ms: number; squares: number }>>('periods.py');
    for (const [index, [key, job]] of Object.entries(JOBS).entries()) {
      agree(job, Number(run.lines[index]), peer?.[key].squares);
      const work = `${job.split(' = ')[1]}, 11 million days`;
      table.push({ work, ms: median(run.timesOf(job)), peer: 'NumPy', peerMs: peer?.[key].ms, goal: 2 });
    }
    const [large, small] = [await textAndDates(1_000_000), await textAndDates(100_000)];
    for (const [index, statement] of TEXTS.entries()) {
      table.push({
        work: `${statement}, a million`,
        ms: large[index],
        peer: '100,000',
        peerMs: small[index],
        goal: 1 / 15,
      });
    }
  },
};
