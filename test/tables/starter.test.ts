import { expect, test } from 'vitest';
import { helpTopics, starterScript } from '../../dist/index.js';
import { prorata } from '../transcript.ts';
import { engineWith, sheetXml, workbook } from './files.ts';

function started(content, name = 'a.csv') {
  const { engine, directory } = engineWith({ [name]: content });
  const script = starterScript(name, { directory });
  return { script, report: (dml = script) => engine.run(dml).replace(/ +/g, ' ') };
}

test.each([
  [
    'a long table',
    'Date,Region,Store,Units,Price,Revenue\n2024-01-15,North,York,2,5,10.50\n2024-02-20,North,Hull,1,7,7\n2024-02-21,South,Bath,4,1,1200\n2024-02-22,South,Bath,1,1,1\n',
    ["LEVELS 'Region' 'Store'", "Left out 'Price'"],
    ['FEB24 6 1,208.00', 'Total 8 1,218.50', 'North 3 17.50'],
  ],
  [
    'a wide table with total rows and columns',
    'Budget\n\nTeam;Cost;Jan 2024;Feb 2024;Total\nSales;Travel;1.200,50;11;1.211,50\nSales;Other;3;4;7\nSales total;;1.203,50;15;1.218,50\nOps;Other;5;6;11\nTotal;;1.208,50;21;1.229,50\n',
    ["OMIT ('Team' = ('Sales total' 'Total'))", "add up to the file's own total in line 8"],
    ['Total 1,208.50 21.00', 'Sales 1,203.50 15.00'],
  ],
  [
    'an outline with a blank corner',
    ',,2023,2024\nFruit,Figs,10,25\n,Pears,5,6\nVeg,Kale,7,8\n,Leeks,100,3\n,,122,42\n',
    ["FILLDOWN ('column A')"],
    ['Total 122 42', 'Fruit 15 31'],
  ],
  [
    'scenarios, which are not added up',
    'Scenario,Account,Amount\nPlan,4010,5\nActual,4010,7\nPlan,4020,11\nActual,4020,20\n',
    ['scenario has no total'],
    ['Plan 16', 'Actual 27'],
  ],
  [
    'subtotal lines',
    `Shop,Line,Amount\n${['a', 'b', 'c'].map((shop, at) => `${shop},Sales,${100 + at}\n${shop},Costs,-60\n${shop},Profit,${40 + at}\n`).join('')}`,
    ["line has no total: some of its values add up others, such as 'Profit'"],
    ['Profit 123'],
  ],
  ['a ragged hierarchy', 'Country,State,Visits\nUSA,CA,10\nUSA,NY,5\nMalta,,3\n', ['QUALIFY'], ['Total 18', 'USA 15']],
  [
    'a row of units, and dates that have lost their format',
    'Date,Team,Cost\n,,-\n45356,a b,5\n45357,a\u00a0b,7\n',
    [],
    ['MAR24 12', 'a b 12'],
  ],
  [
    'quarters and a year among months',
    'Cost,Jan,Feb,Mar,Q1,Apr,FY25\na,1,2,3,6,4,10\nb,1,2,4,7,5,12\n',
    ["Left out 'Q1', 'FY25'"],
    ['Total 2 4 7 9\n'],
  ],
  ['quarters ahead of months', 'Cost,Q3,Q4,Jan,Feb\na,50,70,1,2\nb,9,8,3,4\n', [], ['Total 59 78 4 6']],
  [
    'an outline whose headings have rows of their own',
    'Team,Cost,Amount\nFruit,,\n,Figs,10\n,Pears,5\nVeg,,\n,Kale,7\n,Leeks,100\n',
    ["OMIT ('Cost' = '') FILLDOWN ('Team')"],
    ['Total 122', 'Fruit 15'],
  ],
  ['months in German', 'Kosten;Apr 25;Mai 25\na;1;2\nb;3;5\n', [], ['APR25 4', 'MAY25 7']],
  ['months written as decimals', 'Period,Sales\n2025.09,2\n2025.1,4\n', [], ['2025.1 4', 'Total 6']],
  [
    'subtotals above their parts',
    'Row Labels,Sales\nNorth,3\na,1\nb,2\nSouth,90\nc,40\nd,50\nGrand Total,93\n',
    ["Check 'North', 'South': a subtotal"],
    ['North 3'],
  ],
  ['a second table', 'Cost,Amount\na,10\nb,20\n\nCost,Amount\na,5\n', ['Check line 5, where the header'], ['a 15']],
  ['amounts alone', 'Amount\n5\n7\n', [], ['12']],
])('%s', (_, content, words, lines) => {
  const { script, report } = started(content);
  for (const word of words) expect(script).toContain(word);
  const printed = report();
  for (const line of lines) expect(printed).toContain(line);
});

test('a workbook gives its longest sheet, and a total that does not tie out is pointed out', () => {
  const rows = [
    ['Team', 'Hours'],
    ['a', 1.125],
    ['b', 2],
    ['Total', 4],
  ];
  const { script, report } = started(workbook({ Cover: sheetXml([['Hours']]), Data: sheetXml(rows) }), 'a.xlsx');
  expect(script).toContain('its rows add up to 3.125, but the total in row 4 is 4');
  expect(report()).toContain('Total 3.125');
});

test('what is ambiguous is left as an edit, and never guessed', () => {
  const { script, report } = started('Date,Amount\n01/02/2024,1.250\n');
  expect(script.match(/EDIT:/g)).toHaveLength(2);
  expect(report).toThrow('ambiguous');
  const edited = script.replace(' APPEND', " APPEND DECIMAL ',' DATEORDER 'DMY'");
  expect(started('Date,Amount\n01/02/2024,1.250\n').report(edited)).toContain('FEB24 1,250');
});

test('any header makes a name, and stays text', () => {
  const words = [
    ...helpTopics().map(({ name }) => name),
    'in',
    'by',
    'first',
    'last',
    'dec',
    'd',
    'left',
    'add',
    'none',
    'sum',
    "it's; SHOW 1 -\n&x",
    '名前',
    '9x',
  ];
  const sampled = words.filter((_, at) => at % 40 === 0 || at >= words.length - 13);
  for (const word of sampled) {
    for (const header of [`"${word}",Money`, `Thing,"${word}."`]) {
      expect(started(`${header}\na,1.5\nb,2.25\n`).report(), header).toContain('Total 3.75');
    }
  }
});

test('the command prints the script, or why there is none', () => {
  const { directory: cwd } = engineWith({
    'a.csv': 'Team,Hours\na,2\n',
    'names.csv': 'Team,Boss\na,b\n',
    'spaced.csv': 'Team, Boss, Hours\na, "Day, Ann", 2\nb, Lee, 3\n',
    'bare.csv': 'a,12\nb,3\n',
  });
  expect(prorata([], { cwd, input: prorata(['init', 'a.csv'], { cwd }).stdout }).stdout).toMatch(/Total +2/);
  for (const [name, cause] of [
    ['names.csv', 'no column of amounts'],
    ['spaced.csv', 'line 2: it has 4 fields'],
    ['bare.csv', 'no header'],
    ['none.csv', 'no such file'],
  ]) {
    expect(prorata(['init', name], { cwd })).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining(cause) });
  }
});

const padded = (number) => ({ xml: `s="2"><v>${number}</v>` });

test.each([
  ['are the only numbers', [padded(5)], [padded(7)], 'Total 12'],
  ['have a sign', [padded(5), 100], [padded(-2), 200], 'Total 3 300'],
])('padded numbers after the names are amounts if they %s', (_, first, second, total) => {
  const rows = [['Branch', 'Hours', 'Cost'].slice(0, first.length + 1), [padded(1), ...first], [padded(2), ...second]];
  const report = started(workbook({ Data: sheetXml(rows) }, '', '000'), 'a.xlsx').report();
  expect(report).toContain(total);
  expect(report).toContain('001 5');
});
