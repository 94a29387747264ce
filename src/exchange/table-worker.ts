// The helper thread. It does one job at a time, and loads a library when a job first needs it.
import { type MessagePort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { scanDuckdb, startDuckdb, writeParquet } from './duckdb/database.ts';
import { CANCELLED, type Job, type Link, type Message, PULSE, TAKEN } from './jobs.ts';
import { scanPostgres } from './read/postgres.ts';
import { readWorkbook } from './read/workbook.ts';
import { writeWorkbook } from './write/xlsx.ts';

const { port, control } = workerData as { port: MessagePort; control: Int32Array };

/** The helper runs no further ahead than this many messages, so memory does not follow the size of the source. */
const LEAD = 4;
const WATCH_MS = 50;

function pulse(): void {
  Atomics.add(control, PULSE, 1);
  Atomics.notify(control, PULSE);
}

function buffersOf(message: Message): ArrayBuffer[] {
  if (message.kind !== 'batch') return [];
  const { labels, figures, lines } = message.batch;
  const arrays = [
    lines,
    ...labels.map(({ codes }) => codes),
    ...figures.flatMap(({ digits, places }) => [digits, places]),
  ];
  return arrays.map(({ buffer }) => buffer).filter((buffer) => buffer instanceof ArrayBuffer);
}

/** Fresh pages for each batch would cost as much as filling them. */
const rooms: SharedArrayBuffer[] = [];

function newLink(threads: number): Link {
  let sent = 0;
  const send = (message: Message, lead = LEAD): void => {
    port.postMessage(message, buffersOf(message));
    sent++;
    pulse();
    for (;;) {
      const taken = Atomics.load(control, TAKEN);
      if (Atomics.load(control, CANCELLED)) throw new Error('cancelled');
      if (sent - taken <= lead) return;
      Atomics.wait(control, TAKEN, taken, WATCH_MS);
    }
  };
  return {
    threads,
    send,
    room(bytes) {
      const turn = sent % (LEAD + 1);
      if (!(rooms[turn]?.byteLength >= bytes)) rooms[turn] = new SharedArrayBuffer(bytes);
      return rooms[turn];
    },
    choose(headers) {
      send({ kind: 'headers', headers }, 0);
      return receiveMessageOnPort(port)?.message.request;
    },
  };
}

function perform(job: Job, link: Link): Promise<void> {
  if (job.kind === 'postgres') return scanPostgres(job.address, job, link);
  if (job.kind === 'start duckdb') return startDuckdb(link);
  if (job.kind === 'xlsx') return readWorkbook(job.path, job.sheet, link);
  if (job.kind === 'write xlsx') return writeWorkbook(job.sheet, link);
  return job.kind === 'write parquet' ? writeParquet(job, link) : scanDuckdb(job, link);
}

function reasonOf(error: unknown): string {
  // A host with several addresses fails once for each.
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

let abandon: (error: unknown) => void = () => {};
process.on('uncaughtException', (error) => abandon(error));

port.on(
  'message',
  async ({ job, threads, environment }: { job?: Job; threads: number; environment?: NodeJS.ProcessEnv }) => {
    // The answer to a job that has been called off.
    if (!job) return;
    if (environment) process.env = environment;
    const link = newLink(threads);
    const watch = setInterval(() => {
      pulse();
      if (Atomics.load(control, CANCELLED)) link.onCancel?.();
    }, WATCH_MS);
    const failure = await new Promise((resolve, reject) => {
      abandon = reject;
      perform(job, link).then(resolve, reject);
    }).then(() => undefined, reasonOf);
    clearInterval(watch);
    port.postMessage({ kind: 'done', failure });
    pulse();
  },
);
