import { execFileSync } from 'node:child_process';
import { type Suite, time } from '../suite.ts';

const node = (...args: string[]): number => time(() => execFileSync(process.execPath, args));

export const startUp: Suite = {
  name: 'start-up',
  run(table) {
    const ms = node('dist/prorata.js', 'run', '-e', 'SHOW 1');
    table.push({ work: "prorata run -e 'SHOW 1'", ms, peer: 'node -e 0', peerMs: node('-e', '0'), goal: 1 / 2 });
  },
};
