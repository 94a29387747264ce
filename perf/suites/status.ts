import { agree, batch, median, numpy, type Row, type Suite } from '../suite.ts';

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

async function millionValues(table: Row[]): Promise<void> {
  // Writing to the relation keeps its groups from being reused. The total depends on both the values and their order.
  const job = (statement: string): string =>
    `${`ALLSTAT; side(item 1) = 32\n${statement}\n`.repeat(5)}SHOW TOTAL(item * REM(STATRANK(item), 10))`;
  const run = await batch(`${items(1_000_000)}
DEFINE title VARIABLE TEXT <item>; title = JOINCHARS('item ' ${SCRAMBLED})
DEFINE some VALUESET item; LIMIT some TO side LE 500
${Object.values(JOBS).map(job).join('\n')}`);
  const peer = numpy<Record<string, { ms: number; check: number }>>('status.py');
  for (const [index, [key, statement]] of Object.entries(JOBS).entries()) {
    agree(statement, Number(run.lines[index]), peer?.[key].check, 0);
    const ms = median(run.timesOf(statement));
    table.push({ work: `${statement}, a million values`, ms, peer: 'NumPy', peerMs: peer?.[key].ms, goal: 2 });
  }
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
