import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { printable } from '../index.ts';

const BUFFER_CHARACTERS = 1 << 16;
const pause = new Int32Array(new SharedArrayBuffer(4));

/** The engine never yields to the event loop, so `process.stdout` would queue a long report in memory. */
function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === 'EAGAIN') Atomics.wait(pause, 0, 0, 1);
      else {
        // A reader that has seen enough, as `head` has, ends the run quietly.
        if (code !== 'EPIPE' && descriptor === 1) writeSync(2, `cannot write the output: ${message}\n`);
        process.exit(code === 'EPIPE' ? 0 : 1);
      }
    }
  }
}

/** Standard output and standard error, kept in order with each other. */
export class Streams {
  private pending = '';
  private readonly onTerminal = isatty(1);

  readonly print = (text: string): void => {
    this.pending += this.onTerminal ? printable(text) : text;
    if (this.onTerminal || this.pending.length >= BUFFER_CHARACTERS) this.flush();
  };

  readonly warn = (line: string): void => {
    this.flush();
    writeAll(2, `${printable(line)}\n`);
  };

  flush(): void {
    const text = this.pending;
    this.pending = '';
    writeAll(1, text);
  }
}
