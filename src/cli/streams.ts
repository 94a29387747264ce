import { fstatSync, writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { sleep } from '../errors/system.ts';
import { oneLine, type Progress, printable, shorten } from '../index.ts';

const BUFFER_CHARACTERS = 1 << 16;
const PROGRESS_DELAY_MS = 400;
const PROGRESS_INTERVAL_MS = 100;
const WIPE_LINE = '\r\x1b[K';

/**
 * The engine never yields to the event loop, so `process.stdout` would queue a long report in memory. It returns the
 * system's refusal, if there is one.
 */
function writeAll(descriptor: number, text: string): NodeJS.ErrnoException | undefined {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return error as NodeJS.ErrnoException;
      sleep(1);
    }
  }
  return undefined;
}

/** The first test spares a run into a pipe or a file from loading `node:tty`. */
function isTerminal(descriptor: number): boolean {
  return fstatSync(descriptor).isCharacterDevice() && isatty(descriptor);
}

/** Standard output and standard error, kept in order with each other. */
export class Streams {
  /** Whether a run that ended now could leave a save undone, and so must not pass for a success. */
  maySave = (): boolean => false;
  private pending = '';
  private readonly onTerminal = isTerminal(1);
  private readonly showsProgress = isTerminal(2);
  /** When the line of progress may next be drawn, and whether one is on the screen. */
  private progressDue: number | undefined;
  private isDrawn = false;

  readonly print = (text: string): void => {
    this.pending += this.onTerminal ? printable(text) : text;
    if (this.onTerminal || this.pending.length >= BUFFER_CHARACTERS) this.flush();
  };

  readonly warn = (line: string): void => {
    this.flush();
    writeAll(2, `${printable(line)}\n`);
  };

  /** One line on a terminal, which the next output wipes. Quick work shows none. */
  readonly progress = ({ task, fraction }: Progress): void => {
    const now = performance.now();
    this.progressDue ??= now + PROGRESS_DELAY_MS;
    if (!this.showsProgress || now < this.progressDue) return;
    const line = oneLine(fraction === undefined ? task : `${Math.floor(fraction * 100)}% ${task}`);
    writeAll(2, `${WIPE_LINE}${shorten(line, (process.stderr.columns || 80) - 1)}`);
    [this.progressDue, this.isDrawn] = [now + PROGRESS_INTERVAL_MS, true];
  };

  flush(): void {
    if (this.isDrawn) writeAll(2, WIPE_LINE);
    [this.progressDue, this.isDrawn] = [undefined, false];
    const text = this.pending;
    this.pending = '';
    const refusal = writeAll(1, text);
    if (!refusal) return;
    // A reader that has seen enough, as `head` has, ends the run quietly.
    const isClosed = refusal.code === 'EPIPE' || refusal.code === 'ECONNRESET';
    if (isClosed && !this.maySave()) process.exit();
    writeAll(
      2,
      `${isClosed ? 'the output was closed, and no later UPDATE ran' : `cannot write the output: ${refusal.message}`}\n`,
    );
    process.exit(1);
  }
}
