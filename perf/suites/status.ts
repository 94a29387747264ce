import { memoryGrowth, middleAndWorst, timeGrowth, withLibrary } from '../runs.ts';
import { agree, type BatchRun, batch, numpy, type Row, type Suite } from '../suite.ts';

/** Distinct numbers in no order. */
const SCRAMBLED = 'REM(REM(item * item, 1000037) * item, 1000037)';

const items = (count: number): string => `COMMAS = NO
DEFINE item DIMENSION INTEGER; MAINTAIN item ADD ${count}
DEFINE team DIMENSION INTEGER; MAINTAIN team ADD ${count / 1000}
DEFINE amount VARIABLE DECIMAL <item>; amount = ${SCRAMBLED} / 7
DEFINE side RELATION team <item>; side = REM(item * 31, ${count / 1000}) + 1`;

const JOBS: Readonly<Record<string, string>> = {
  condition: 'LIMIT item TO amount GT 70000',
  top: 'LIMIT item TO TOP 100 BASEDON amount',
  complement: 'LIMIT item COMPLEMENT some',
  related: 'LIMIT item TO team',
  numbers: 'SORT item D amount',
  keys: 'SORT item A side D amount',
  texts: 'SORT item A title',
};

/** Writing to the relation keeps its groups from being reused. */
const job = (statement: string): string => `ALLSTAT; side(item 1) = 32\n${statement}`;
/** It depends on both the values and their order. */
const CHECK = 'TOTAL(item * REM(STATRANK(item), 10))';

async function millionValues(table: Row[]): Promise<void> {
  const setUp = (count: number): string => `${items(count)}
DEFINE title VARIABLE TEXT <item>; title = JOINCHARS('item ' ${SCRAMBLED})
DEFINE some VALUESET item; LIMIT some TO side LE ${count / 2000}`;
  const jobs = Object.values(JOBS).map((statement) => `${job(statement)}\nSHOW ${CHECK}`);
  const runs: BatchRun[] = [];
  for (const count of [100_000, 1_000_000]) runs.push(await batch(`${setUp(count)}\n${jobs.join('\n')}`));
  const [, run] = runs;
  const peer = numpy<Record<string, { ms: number; check: number }>>('status.py');
  withLibrary(setUp(1_000_000), 1_000_000, ({ again, number }) => {
    for (const [index, [key, statement]] of Object.entries(JOBS).entries()) {
      const ms = again(job(statement));
      for (const ours of [Number(run.lines[index]), number(CHECK)]) agree(statement, ours, peer?.[key].check, 0);
      const beside = { peer: 'NumPy', peerMs: peer?.[key].ms, goal: 2 };
      table.push(
        { work: `${statement}, a million values, first run`, ms: run.timesOf(statement)[0], ...beside },
        { work: '  again, through the library', ms, ...beside },
      );
    }
  });
  const growths = [];
  for (const statement of Object.values(JOBS)) growths.push(timeGrowth(statement, runs, statement));
  table.push(
    ...middleAndWorst('LIMIT and SORT, a million values', growths),
    memoryGrowth('  their memory, with the data', runs, await batch('SHOW 1')),
  );
}

/** A LIMIT that finds few values costs the same in a dimension a hundred times as large. */
async function inLoops(table: Row[]): Promise<void> {
  const loop = async (count: number): Promise<number> => {
    const run = await batch(`${items(count)}
DEFINE walk PROGRAM INTEGER\nPROGRAM\nVARIABLE pass INTEGER\nVARIABLE found INTEGER\npass = 0; found = 0
WHILE pass LT 50000\nDO
  LIMIT item TO REM(pass, 10000) + 1
  LIMIT team TO item
  found = found + STATLEN(team); pass = pass + 1
DOEND\nRETURN found\nEND
SHOW walk`);
    agree('LIMIT in a loop', Number(run.lines[0]), 50_000);
    return run.timesOf('SHOW walk')[0];
  };
  const [ms, peerMs] = [await loop(1_000_000), await loop(10_000)];
  table.push({ work: '100,000 LIMITs to one value of a million', ms, peer: 'of 10,000', peerMs, goal: 1 / 2 });
}

export const status: Suite = {
  name: 'status',
  async run(table) {
    await millionValues(table);
    await inLoops(table);
  },
};
