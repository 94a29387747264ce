import { EventEmitter } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import { createElement } from 'react';
import { expect, onTestFinished, vi } from 'vitest';
import { Repl } from '../dist/repl.js';
import { scratchFolder } from './transcript.ts';

export const [UP, DOWN, RIGHT, LEFT] = ['A', 'B', 'C', 'D'].map((letter) => `\x1b[${letter}`);

/** A REPL of 80 x 24 that lasts for the running test. Every step waits for what it should bring, never for a time. */
export function startRepl(options = {}) {
  const directory = options.directory ?? scratchFolder();
  const window = Object.assign(new EventEmitter(), { columns: 80, rows: 24 });
  const { stdin, frames, unmount } = render(
    createElement(Repl, { options: { directory, threads: 1, ...options }, screen: window }),
  );
  onTestFinished(unmount);
  const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 5 });
  // Text that is printed for good ends its line, and the rows at the foot do not.
  const screen = () => stripVTControlCharacters(frames.findLast((frame) => !frame.endsWith('\n')) ?? '');
  return {
    directory,
    frames,
    screen,
    resize: (columns, rows) => Object.assign(window, { columns, rows }).emit('resize'),
    /** Sends keys, and waits until the rows at the foot hold the text. */
    async type(keys, awaited) {
      stdin.write(keys);
      await until(() => expect(screen()).toMatch(awaited));
    },
    /** Sends keys, and waits until the text has been written since. Returns all that has. */
    async print(keys, awaited) {
      const seen = frames.length;
      stdin.write(keys);
      const written = () => stripVTControlCharacters(frames.slice(seen).join('\n'));
      await until(() => expect(written()).toMatch(awaited));
      return written();
    },
  };
}
