// node test/fuzz/run.mjs TARGET FIRST COUNT FOLDER
// Prints each kind of fault once, with the case that shows it. The input in hand is in FOLDER/input, for when the
// process dies. Engines are confined to the folder, so no input reaches another file or a server.
import { mkdirSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { DmlError, Engine } from '../../dist/index.js';
import { Chance } from './chance.mjs';
import { TARGETS } from './targets.mjs';

const [target, first, count, folder] = process.argv.slice(2);
const [interrupt, pulse] = [0, 0].map(() => new Int32Array(new SharedArrayBuffer(4)));

// An input may rightly loop for ever, but must stop when it is told to. Time is the processor's, so load is no fault.
const WATCHDOG = `
  const { interrupt, pulse } = require('node:worker_threads').workerData;
  let [seen, since] = [-1, 0];
  setInterval(() => {
    const now = process.cpuUsage().user / 1e6;
    if (pulse[0] !== seen) [seen, since] = [pulse[0], now];
    if (now - since > 1) Atomics.store(interrupt, 0, 1);
    if (now - since > 12) process.kill(process.pid, 'SIGKILL');
  }, 100);`;
new Worker(WATCHDOG, { eval: true, workerData: { interrupt, pulse } }).unref();

const LEAK = /\bundefined\b|\bNaN\b|\bInfinity\b|\[object |native code/;
const reported = new Set();
const short = (text) => (text.length > 700 ? `${text.slice(0, 350)} ... ${text.slice(-350)}` : text);

class Trial {
  directory = join(folder, 'case');
  engines = [];
  inputs = [];

  constructor(number) {
    this.number = number;
    this.name = `${target} ${number}`;
    rmSync(this.directory, { recursive: true, force: true });
    mkdirSync(this.directory, { recursive: true });
  }

  engine() {
    const read = (text) => this.checkText(text);
    const options = { directory: this.directory, confine: true, threads: 1, memory: 2 ** 28, interrupt };
    this.engines.push(new Engine({ ...options, onOutput: read, onNotice: read }));
    return this.engines.at(-1);
  }

  run(engine, dml, parameters) {
    return this.attempt(parameters ? `${dml} ${JSON.stringify(parameters)}` : dml, () => engine.run(dml, parameters));
  }

  /** Whether it ran to its end. */
  attempt(input, work) {
    this.inputs.push(input);
    writeFileSync(join(folder, 'input'), `${this.name}: ${short(input)}`);
    try {
      work();
      return true;
    } catch (error) {
      this.failure = error;
      this.judge(error);
      return false;
    } finally {
      Atomics.add(pulse, 0, 1);
      Atomics.store(interrupt, 0, 0);
    }
  }

  judge(error) {
    const origin = (error.cause ?? error).stack
      ?.split('\n')
      .slice(0, 3)
      .join(' ')
      .replace(/\(?file:\S+/g, '');
    if (!(error instanceof DmlError) || /^(internal error|too large:)/.test(error.message)) this.report(origin);
    else this.checkText(error.describe());
  }

  /** JavaScript's own words for a missing value show that one was not dealt with. */
  checkText(text) {
    const [word] = LEAK.exec(text) ?? [];
    const isOwn = word && !this.inputs.some((input) => input.includes(word));
    if (isOwn)
      this.report(
        `it printed ${word}: ${text
          .split('\n')
          .find((line) => line.includes(word))
          .slice(0, 200)}`,
      );
  }

  report(fault) {
    const kind = fault.replace(/\d+|'[^']*'|\s/g, '').slice(0, 150);
    if (!reported.has(kind)) writeSync(1, `${this.name}: ${fault}\n    ${short(this.inputs.at(-1).trim())}\n`);
    reported.add(kind);
  }
}

for (let number = Number(first); number < Number(first) + Number(count); number++) {
  const trial = new Trial(number);
  TARGETS[target](new Chance(trial.name), trial);
  for (const engine of trial.engines) engine.close();
}
