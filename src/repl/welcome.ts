import { wrap } from '../index.ts';
import { paint } from './paint.ts';

const FIRST_STEPS = [
  ['SAMPLE', 'builds a small budget to try things on'],
  ['BROWSE budget', 'opens it in a grid: type +10% on a total to spread it'],
  ['REPORT budget', 'prints it, and CHART budget draws it'],
  ['HELP', 'lists the language; HELP LIMIT explains one word'],
];
const FIRST_STEPS_WITH_FILE = [
  ['LISTNAMES', 'lists what is in this workspace'],
  ['BROWSE name', 'opens a variable in a grid'],
  FIRST_STEPS[3],
];
const KEYS = 'Tab completes, Ctrl-R searches what you have typed, Ctrl-C stops, Ctrl-D leaves.';

export function welcome(width: number, hasFile: boolean): string {
  const steps = (hasFile ? FIRST_STEPS_WITH_FILE : FIRST_STEPS).map(([statement, effect]) => {
    const [gap, indent] = width < 50 ? ['\n    ', 4] : [' '.repeat(15 - statement.length), 17];
    return `  ${paint(statement, 'command')}${gap}${wrap(effect, Math.max(1, width - indent)).join(`\n${' '.repeat(indent)}`)}`;
  });
  return [
    `${paint('Prorata', 'title')}: planning in OLAP DML`,
    '',
    ...steps,
    '',
    paint(wrap(KEYS, width).join('\n'), 'hint'),
    '',
    '',
  ].join('\n');
}
