import { cpus } from 'node:os';
import type { Row } from './suite.ts';
import { SUITES } from './suites.ts';

const figure = (value: number | undefined): string => (value === undefined ? '' : `${Number(value.toPrecision(3))}`);

function line({ work, ms, unit = 'ms', peer = '', peerMs, goal }: Row): string {
  const ratio = peerMs === undefined ? undefined : peerMs / ms;
  const verdict = ratio === undefined || goal === undefined ? '' : ratio >= goal ? 'met' : 'short';
  return `| ${[work, figure(ms), unit, peer, figure(peerMs), figure(ratio), figure(goal), verdict].join(' | ')} |`;
}

const asked = process.argv.slice(2);
const names = SUITES.map(({ name }) => name);
if (asked.some((name) => !names.includes(name))) {
  console.error(`The suites are: ${names.join(', ')}.`);
  process.exit(2);
}

console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.versions.node}\n`);
console.log('| work | ours | | beside | theirs | theirs / ours | goal | |\n|---|--:|---|---|--:|--:|--:|---|');
for (const suite of SUITES.filter(({ name, optIn }) => (asked.length > 0 ? asked.includes(name) : !optIn))) {
  const table: Row[] = [];
  await suite.run(table);
  for (const row of table) console.log(line(row));
}
