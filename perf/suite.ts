// To add a suite: export a Suite from a file in suites/, and list it in suites.ts. `npm run perf -- name` runs it alone.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Benchmark from 'benchmark';

export interface Suite {
  readonly name: string;
  /** Too long or too large for a plain `npm run perf`: it runs only when named. */
  readonly optIn?: boolean;
  run(table: Row[]): void | Promise<void>;
}

export interface Row {
  readonly work: string;
  readonly ms: number;
  /** What `ms` and `peerMs` count, if not milliseconds. */
  readonly unit?: string;
  /** What it is set beside: a peer, a physical limit, or another of our own runs. */
  readonly peer?: string;
  /** Undefined where the peer is not installed. */
  readonly peerMs?: number;
  /** The least `peerMs / ms` that meets the goal. "At most 4x as long" is 1 / 4. */
  readonly goal?: number;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The median time of `work` in milliseconds. `before` runs ahead of each call, and is not timed. */
export function time(work: () => void, before?: () => void): number {
  const times: number[] = [];
  const once = (): void => {
    before?.();
    const start = performance.now();
    work();
    times.push(performance.now() - start);
  };
  // benchmark.js decides how many calls make a steady sample. Its own clock would count `before` too.
  const { error } = new Benchmark(once, { minSamples: 5, maxTime: 0.3 }).run();
  if (error) throw error;
  return median(times);
}

/** The median of three timed calls, for a peer that is asynchronous. */
export async function timeAsync(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < 3) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times);
}

/** Stops the run unless a peer's answer is ours. */
export function agree(what: string, ours: number, theirs: number | undefined, tolerance = 1e-9): void {
  if (theirs === undefined || Math.abs(ours - theirs) <= tolerance * Math.abs(theirs)) return;
  throw new Error(`the answers differ for ${what}: ours is ${ours}, the peer's is ${theirs}`);
}

/** Runs `work` with a folder that is removed afterwards. */
export async function inFolder<Result>(work: (folder: string) => Result | Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'prorata-perf-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export interface BatchRun {
  readonly lines: string[];
  readonly peakBytes: number;
  /** The times of the statements that start with this text, in order. */
  timesOf(start: string): number[];
}

const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** A child's peak starts at its parent's size, so a small process stands between. */
const LAUNCH =
  'process.exit(child_process.spawnSync(process.execPath, process.argv.slice(1), { stdio: "inherit" }).status ?? 1)';

/** Runs a script through the command line. */
export function batch(dml: string, ...flags: string[]): Promise<BatchRun> {
  return inFolder((folder) => {
    const script = join(folder, 'job.dml');
    writeFileSync(script, dml);
    const command = [
      '-e',
      LAUNCH,
      '--',
      '--import',
      REPORT_PEAK,
      'dist/prorata.js',
      'run',
      '--timing',
      ...flags,
      script,
    ];
    const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: 'utf8', maxBuffer: 2 ** 28 });
    if (status !== 0) throw new Error(stderr.slice(-2000));
    const timings = [...stderr.matchAll(/^([\d.]+) ms {2}\S+ {2}(.*)$/gm)];
    return {
      lines: stdout.trimEnd().split('\n'),
      peakBytes: Math.max(...Array.from(stderr.matchAll(/^peak (\d+)/gm), ([, kilobytes]) => Number(kilobytes) * 1024)),
      timesOf: (start) => timings.filter((line) => line[2].startsWith(start)).map((line) => Number(line[1])),
    };
  });
}

const PYTHONS = [process.env.PYTHON, 'python3', '/usr/bin/python3'];

/** The JSON that a script in peers/ prints, or undefined, with a word to that effect, where there is no NumPy. */
export function numpy<Result>(script: string, ...args: string[]): Result | undefined {
  const python = PYTHONS.find((name) => name && spawnSync(name, ['-c', 'import numpy']).status === 0);
  if (!python) {
    console.log(`No Python with NumPy was found, so ${script} is skipped. PYTHON may name one.`);
    return undefined;
  }
  const { status, stdout, stderr } = spawnSync(python, [join('perf/peers', script), ...args], { encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout) as Result;
}
