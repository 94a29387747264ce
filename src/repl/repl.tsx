import { Box, type RenderOptions, render, Text, useApp, useStdin, useStdout } from 'ink';
import { type ReactElement, useLayoutEffect, useState } from 'react';
import { keyReader } from './keys.ts';
import { Shell, type ShellOptions } from './shell.ts';
import type { Terminal } from './terminal.ts';

const MARK_PASTES = '\x1b[?2004h';
const UNMARK_PASTES = '\x1b[?2004l';
const ALTERNATE_SCREEN = '\x1b[?1049h\x1b[H';
const MAIN_SCREEN = '\x1b[?1049l';
const SHOW_CURSOR = '\x1b[?25h';
const HIDE_CURSOR = '\x1b[?25l';

/** The whole REPL. The shell decides what the rows say; this binds it to Ink's terminal. */
export function Repl({ options }: { options: ShellOptions }): ReactElement {
  const { stdin } = useStdin();
  const { stdout, write } = useStdout();
  const { exit } = useApp();
  const [rows, setRows] = useState<readonly string[]>([]);

  useLayoutEffect(() => {
    const control = (codes: string): unknown => stdout.isTTY && stdout.write(codes);
    let [alternate, drawn] = [false, ''];
    const seize = (seizes: boolean): void => {
      stdin.setRawMode(seizes);
      control(seizes ? MARK_PASTES + HIDE_CURSOR : UNMARK_PASTES + SHOW_CURSOR);
    };
    const terminal: Terminal = {
      get width() {
        return stdout.columns || 80;
      },
      get height() {
        return stdout.rows || 24;
      },
      print: write,
      redraw() {
        const next = shell.rows();
        // Ink takes as long over a screen that has not changed.
        if (next.join('\n') !== drawn) setRows(next);
        drawn = next.join('\n');
      },
      // Ink erases its rows before it writes and draws them again after, so none stay behind on the other screen.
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
    stdin.setEncoding('utf8');
    seize(true);
    stdin.on('data', onData);
    stdout.on('resize', shell.resize);
    shell.start().catch(exit);
    return () => {
      stdin.off('data', onData).pause();
      stdout.off('resize', shell.resize);
      if (alternate) control(MAIN_SCREEN);
      seize(false);
      void shell.close();
    };
  }, [stdin, stdout, write, exit, options]);

  return (
    <Box flexDirection="column">
      {rows.map((row, index) => (
        <Text key={index} wrap="truncate">
          {row || ' '}
        </Text>
      ))}
    </Box>
  );
}

/** Runs the REPL until the user leaves, on this process's terminal unless another is given. */
export async function runRepl(options: ShellOptions, streams?: Pick<RenderOptions, 'stdin' | 'stdout'>): Promise<void> {
  const settings = { ...streams, exitOnCtrlC: false, patchConsole: false, maxFps: 240 };
  await render(<Repl options={options} />, settings).waitUntilExit();
}
