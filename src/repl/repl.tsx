import { Box, render, Text, useApp, useStdin, useStdout } from 'ink';
import { type ReactElement, useLayoutEffect, useState } from 'react';
import { widthOf } from '../index.ts';
import { keyReader } from './keys.ts';
import { Shell, type ShellOptions } from './shell.ts';
import type { Terminal } from './terminal.ts';

const MARK_PASTES = '\x1b[?2004h';
const UNMARK_PASTES = '\x1b[?2004l';
const ALTERNATE_SCREEN = '\x1b[?1049h\x1b[H';
const MAIN_SCREEN = '\x1b[?1049l';
const SHOW_CURSOR = '\x1b[?25h';
const HIDE_CURSOR = '\x1b[?25l';

interface Frame {
  readonly rows: readonly string[];
  /** Called once Ink has it. */
  readonly onDrawn?: () => void;
}

/** The whole REPL. The shell decides what the rows say; this binds it to Ink's terminal, whose size `screen` gives. */
export function Repl({ options, screen }: { options: ShellOptions; screen?: NodeJS.WriteStream }): ReactElement {
  const { stdin } = useStdin();
  const { stdout, write } = useStdout();
  const { exit } = useApp();
  const [frame, setFrame] = useState<Frame>({ rows: [] });

  useLayoutEffect(() => frame.onDrawn?.(), [frame]);

  useLayoutEffect(() => {
    const control = (codes: string): unknown => stdout.isTTY && stdout.write(codes);
    let [alternate, drawn, drawing] = [false, [] as string[], Promise.resolve()];
    const seize = (seizes: boolean): void => {
      stdin.setRawMode(seizes);
      control(seizes ? MARK_PASTES + HIDE_CURSOR : UNMARK_PASTES + SHOW_CURSOR);
    };
    const terminal: Terminal = {
      get width() {
        return screen?.columns || 80;
      },
      get height() {
        return screen?.rows || 24;
      },
      print: write,
      redraw() {
        const rows = shell.rows();
        // Ink takes as long over a screen that has not changed.
        if (rows.join('\n') !== drawn.join('\n')) drawing = new Promise((onDrawn) => setFrame({ rows, onDrawn }));
        drawn = rows;
        return drawing;
      },
      useAlternateScreen(uses) {
        alternate = uses;
        if (stdout.isTTY) write(uses ? ALTERNATE_SCREEN : MAIN_SCREEN);
      },
      lend(work) {
        seize(false);
        try {
          return work();
        } finally {
          seize(true);
        }
      },
      exit,
    };
    const shell = new Shell(terminal, options);
    const onData = keyReader(shell.press);
    const onResize = (): void => {
      // A terminal that narrows folds our rows, and Ink erases only as many as it drew.
      const folds = drawn.reduce((sum, row) => sum + Math.max(0, Math.ceil(widthOf(row) / terminal.width) - 1), 0);
      if (folds > 0) control(`\x1b[${folds}A\x1b[J`);
      shell.resize();
    };
    stdin.setEncoding('utf8');
    seize(true);
    stdin.on('data', onData);
    screen?.prependListener('resize', onResize);
    // Ctrl-C is a signal while an editor has the terminal, and would end the process with all that is unsaved.
    process.on('SIGINT', shell.interrupt);
    shell.start().catch(exit);
    return () => {
      stdin.off('data', onData).pause();
      screen?.off('resize', onResize);
      process.off('SIGINT', shell.interrupt);
      if (alternate) control(MAIN_SCREEN);
      seize(false);
      void shell.close();
    };
  }, [stdin, stdout, write, exit, options, screen]);

  return (
    <Box flexDirection="column">
      {frame.rows.map((row, index) => (
        <Text key={index} wrap="truncate">
          {row || ' '}
        </Text>
      ))}
    </Box>
  );
}

/** Runs the REPL until the user leaves, on this process's terminal unless another is given. */
export async function runRepl(
  options: ShellOptions,
  { stdin, stdout: screen }: { stdin: NodeJS.ReadStream; stdout: NodeJS.WriteStream } = process,
): Promise<void> {
  // Ink is not told the height: it would erase the user's scrollback when the window shrinks below its last frame.
  const stdout = new Proxy(screen, { get: (target, key) => (key === 'rows' ? Infinity : Reflect.get(target, key)) });
  // With no limit on frames, Ink has drawn a frame by the time that React has committed it.
  const settings = { stdin, stdout, exitOnCtrlC: false, patchConsole: false, maxFps: 0 };
  await render(<Repl options={options} screen={screen} />, settings).waitUntilExit();
}
