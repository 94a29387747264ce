import { closeSync, fsyncSync, openSync, readSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { DIMENSIONS, defineCube } from '../budget-cube.ts';
import { agree, batch, inFolder, median, type Row, type Suite } from '../suite.ts';

const ROUNDS = 5;
const CHUNK_BYTES = 2 ** 26;

const quoted = (path: string): string => `'${path.replace(/['\\]/g, '\\$&')}'`;

function timed(work: () => void): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The times to write and sync so many bytes to a new file, and to read them into fresh memory. */
function plainTransfer(path: string, bytes: number): [write: number, read: number] {
  const sizes = Array.from({ length: Math.ceil(bytes / CHUNK_BYTES) }, (_, at) =>
    Math.min(CHUNK_BYTES, bytes - at * CHUNK_BYTES),
  );
  const source = Buffer.alloc(CHUNK_BYTES, 1);
  const write = timed(() => {
    const file = openSync(path, 'w');
    for (const size of sizes) writeSync(file, source, 0, size);
    fsyncSync(file);
    closeSync(file);
  });
  const read = timed(() => {
    const file = openSync(path, 'r');
    for (const target of sizes.map((size) => Buffer.allocUnsafeSlow(size))) readSync(file, target);
    closeSync(file);
  });
  return [write, read];
}

/** Saves some budget cubes and attaches them, each time in a new process. */
function roundTrip(table: Row[], cubes: number, rounds: number): Promise<void> {
  return inFolder(async (folder) => {
    const path = join(folder, 'budget.aw');
    const copies = Array.from({ length: cubes - 1 }, (_, at) => `copy${at}`);
    const define = copies.map((name, at) => `DEFINE ${name} DECIMAL <store product period>; ${name} = sales + ${at}`);
    const checks = ['sales', ...copies].map((name) => `SHOW TOTAL(${name} * store)`).join('\n');
    const saves = Array.from({ length: rounds }, (_, round) => `sales(store 1 product 1 period 1) = ${round}\nUPDATE`);
    const saved = await batch(
      [`COMMAS = NO; AW CREATE ${quoted(path)}`, DIMENSIONS, defineCube('sales'), ...define, ...saves, checks].join(
        '\n',
      ),
    );
    const { size } = statSync(path);
    const [attaching, plain]: [number[], number[][]] = [[], []];
    while (attaching.length < rounds) {
      const read = await batch(`COMMAS = NO\nAW ATTACH ${quoted(path)}\n${checks}`);
      for (const [at, line] of saved.lines.entries())
        agree('a total after attaching', Number(read.lines[at]), Number(line), 0);
      attaching.push(read.timesOf('AW ATTACH')[0]);
      plain.push(plainTransfer(join(folder, 'plain'), size));
    }
    const what = `${Math.round(size / 1e6).toLocaleString('en-US')} MB`;
    const [writing, reading] = [0, 1].map((side) => median(plain.map((times) => times[side])));
    table.push(
      {
        work: `UPDATE, ${what}`,
        ms: median(saved.timesOf('UPDATE')),
        peer: 'a plain synced write',
        peerMs: writing,
        goal: 1 / 1.5,
      },
      { work: `AW ATTACH, ${what}`, ms: median(attaching), peer: 'a plain read', peerMs: reading, goal: 1 / 2 },
    );
  });
}

async function whatIfCycle(table: Row[]): Promise<void> {
  const top = "sales(store 'store.3.0' product 'product.3.0' period 'period.2.0')";
  const cell = 'sales(store 7 product 7 period 7)';
  const full = 'sales = sales * 1\nAGGREGATE sales USING roll\n'.repeat(ROUNDS);
  const cycles = Array.from({ length: 4 * ROUNDS }, (_, round) => {
    return `DO\nWHATIF CREATE 'w${round}'\n${cell} = 1000 + ${round}\nAGGREGATE sales USING roll\nWHATIF USE BASE\nDOEND`;
  });
  const run = await batch(
    [
      `COMMAS = NO\n${DIMENSIONS}`,
      defineCube('sales'),
      `${cell} = 1`,
      full,
      ...cycles,
      `SHOW INWHATIF('w3' ${top}) - ${top}`,
    ].join('\n'),
  );
  agree("a what-if's total", Number(run.lines[0]), 1002, 0);
  table.push({
    work: 'create a what-if, change a cell, AGGREGATE, switch back',
    ms: median(run.timesOf('DO')),
    peer: 'a full AGGREGATE',
    peerMs: median(run.timesOf('AGGREGATE')),
    goal: 20,
  });
}

export const workspaces: Suite = {
  name: 'workspaces',
  async run(table) {
    await whatIfCycle(table);
    await roundTrip(table, 1, ROUNDS);
  },
};

/** It needs 10 GB of disk, and 7 GB of memory. */
export const largeWorkspace: Suite = { name: 'large-workspace', optIn: true, run: (table) => roundTrip(table, 12, 1) };
