// The built REPL on a stand-in terminal of 160 x 50, from the key's bytes to the bytes of the redrawn screen.
import { EventEmitter } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PassThrough } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { DIMENSIONS, defineCube } from '../budget-cube.ts';
import { agree, batch, inFolder, median, type Suite } from '../suite.ts';

const CUBE = `${DIMENSIONS}${defineCube('budget')}AGGREGATE budget USING roll\n`;
const TOP = "LIMIT store TO LAST 1; LIMIT product TO LAST 1; LIMIT period TO 'period.2.0'\n";
const AMOUNTS = [1, 2, 3, 4, 5, 6, 7].map((billions) => billions * 1e9);

class Screen extends EventEmitter {
  readonly isTTY = true;
  readonly columns = 160;
  readonly rows = 50;
  readonly keyboard = Object.assign(new PassThrough(), { isTTY: true, setRawMode() {} });
  text = '';

  write(data: string, done?: () => void): boolean {
    this.emit('drawn', data);
    done?.();
    return true;
  }

  /** The milliseconds until the keys have brought the text to the screen. */
  type(keys: string, awaited: string): Promise<number> {
    const start = performance.now();
    return new Promise((done) => {
      const check = (data: string): void => {
        const elapsed = performance.now() - start;
        if (!stripVTControlCharacters(data).includes(awaited)) return;
        this.text = stripVTControlCharacters(data);
        this.off('drawn', check);
        done(elapsed);
      };
      this.on('drawn', check).keyboard.write(keys);
    });
  }
}

const SAMPLE_LEAF = "TOTAL(budget(store 'store.0.7' period 'period.0.3'))";

async function inRepl(folder: string): Promise<{ keys: number[]; edits: number[]; pastes: number[]; answer: number }> {
  writeFileSync(join(folder, 'cube.dml'), CUBE);
  // As the command line has it when it loads Ink.
  Object.assign(process.env, { CI: 'false', CONTINUOUS_INTEGRATION: 'false', NODE_ENV: 'production' });
  const { runRepl } = await import(pathToFileURL(resolve('dist/repl.js')).href);
  const screen = new Screen();
  const session = runRepl({ directory: folder }, { stdin: screen.keyboard, stdout: screen });
  await screen.type("INFILE 'cube.dml'\rBROWSE budget\r", 'row 1/');
  await screen.type('\ta\ta', 'row 1/1111');
  const [keys, edits, pastes]: number[][] = [[], [], []];
  for (let row = 2; row < 150; row++) keys.push(await screen.type('\x1b[B', `row ${row}/`));
  await screen.type('g', 'row 1/');
  for (const amount of AMOUNTS) pastes.push(await screen.type(`${amount}\r`, `TO ${amount}`));
  for (const amount of AMOUNTS) {
    // Each digit follows as soon as the last is on the screen, which is faster than anybody types.
    for (const [at, digit] of [...`${amount}`].entries())
      await screen.type(digit, `New value: ${`${amount}`.slice(0, at + 1)}`);
    edits.push(await screen.type('\r', `TO ${amount}`));
  }
  await screen.type(`qCOMMAS = NO; SHOW ${SAMPLE_LEAF} NONL; SHOW ' in all'\r`, ' in all\n');
  const answer = Number(/([\d.]+) in all/.exec(screen.text)?.[1]);
  screen.keyboard.write('\x04y');
  await session;
  return { keys, edits, pastes, answer };
}

export const browse: Suite = {
  name: 'browse',
  async run(table) {
    const { keys, edits, pastes, answer } = await inFolder(inRepl);
    const spreads = AMOUNTS.map(
      (amount) => `budget = ${amount}\nALLOCATE budget USING spread\nAGGREGATE budget USING roll\n`,
    );
    const { lines, timesOf } = await batch(`${CUBE}${TOP}${spreads.join('')}ALLSTAT; COMMAS = NO; SHOW ${SAMPLE_LEAF}`);
    agree('the spread budget', answer, Number(lines.at(-1)), 1e-6);
    const aggregations = timesOf('AGGREGATE').slice(1);
    const inBatch = median(timesOf('ALLOCATE').map((allocation, edit) => allocation + aggregations[edit]));
    const slow = keys.toSorted((a, b) => a - b)[Math.floor(keys.length * 0.95)];
    table.push(
      { work: 'a key in BROWSE, to the redrawn screen', ms: median(keys), peer: 'the target', peerMs: 50, goal: 1 },
      { work: 'the same, 95th percentile', ms: slow, peer: 'the target', peerMs: 50, goal: 1 },
      {
        work: "an edit of a year's grand total in BROWSE, from Enter",
        ms: median(edits),
        peer: 'ALLOCATE and AGGREGATE in a batch run',
        peerMs: inBatch,
        goal: 1 / 1.5,
      },
      {
        work: 'the same with the digits and Enter sent at once',
        ms: median(pastes),
        peer: 'the same',
        peerMs: inBatch,
      },
    );
  },
};
