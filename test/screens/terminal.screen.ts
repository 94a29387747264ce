// The built command in a real terminal. Every step waits for what it should bring, never for a time.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { widthOf } from '../../dist/index.js';
import { scratchFolder } from '../transcript.ts';

async function terminal(environment = {}) {
  const folder = scratchFolder();
  const env = { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8', CI: 'true', ...environment };
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(folder, 'socket'), ...args], { encoding: 'utf8', env });
  const command = `trap : INT; "${process.execPath}" "${resolve('dist/prorata.js')}"; echo "status $?"; stty -a; exec cat`;
  tmux('new-session', '-d', '-x', '80', '-y', '24', '-c', folder, command);
  onTestFinished(() => void tmux('kill-server'));
  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  const sees = (awaited) => vi.waitFor(() => expect(screen()).toMatch(awaited), { timeout: 60_000, interval: 25 });
  await sees('prorata>');
  const keys = (...names) => tmux('send-keys', ...names);
  const enter = (text) => {
    keys('-l', '--', text);
    keys('Enter');
  };
  return { folder, tmux, screen, sees, keys, enter };
}

test('a first visit: the sample, an edit in the grid, a resize, and leaving', async () => {
  const { tmux, screen, sees, keys, enter } = await terminal();
  enter('sample');
  enter('browse budget');
  await sees(/▾ TOTAL +22,224/);
  enter('+10%');
  await sees(/▾ TOTAL +24,446\*/);
  tmux('resize-window', '-x', '40', '-y', '12');
  await sees(/^BUDGET.*\n.*\n.*\n▾ TOTAL +24,446\*(.*\n){6}budget.*… = 24,446/);
  expect(Math.max(...screen().split('\n').map(widthOf))).toBeLessThanOrEqual(40);
  tmux('resize-window', '-x', '100', '-y', '30');
  await sees('row 1/9  column 1/9');
  keys('q');
  await sees(/prorata> browse budget\nprorata> SPREAD budget.* BY 10 PERCENT\nprorata>/);
  expect(screen('-S', '-')).toContain('planning in OLAP DML');
  expect(screen()).not.toContain('▾');
  keys('C-d');
  await sees('unsaved changes');
  keys('y');
  await sees(/status 0[\s\S]* icanon /);
  expect(tmux('display-message', '-p', '#{cursor_flag} #{alternate_on}')).toBe('1 0\n');
});

test('a paste runs on Enter, and Ctrl-C stops its endless program', async () => {
  const { tmux, sees, keys, enter } = await terminal();
  tmux(
    'set-buffer',
    'DEFINE n DECIMAL\nn = 7\nDEFINE spin PROGRAM\nPROGRAM\nSHOW 6 * 7\nWHILE YES\n\tn = n + 1\nEND\nspin',
  );
  tmux('paste-buffer', '-p');
  await sees(/\.\.\. spin *\nscratch\n/);
  keys('Enter');
  await sees(/^42\n.* s {2}Ctrl-C stops/m);
  keys('C-c');
  await sees('rolled back');
  enter('SHOW n');
  await sees(/^7\.00$/m);
});

test('EDIT gives the terminal to the editor, and takes it back', async () => {
  const { folder, sees, enter } = await terminal({ EDITOR: 'sh editor.sh' });
  writeFileSync(join(folder, 'editor.sh'), 'echo "Your text?"; read text; echo "$text" > "$1"');
  enter('DEFINE f FORMULA 1');
  enter('EDIT f');
  await sees('Your text?');
  enter('6 * 7');
  await sees('F is changed');
  enter('SHOW f');
  await sees(/^42$/m);
});

test('Ctrl-C in the editor ends only the editor', async () => {
  const { folder, sees, keys, enter } = await terminal({ EDITOR: 'sh editor.sh' });
  writeFileSync(join(folder, 'editor.sh'), 'echo "Your text?"; read text');
  enter('DEFINE f FORMULA 6 * 7; EDIT f');
  await sees('Your text?');
  keys('C-c');
  await sees('nothing has changed');
  enter('SHOW f');
  await sees(/^42$/m);
});

test('a line of wide characters is folded anew when the window narrows', async () => {
  const { tmux, screen, sees, keys } = await terminal();
  keys('-l', `SHOW '${'緑茶'.repeat(15)}'`);
  await sees(/緑茶' *\nscratch/);
  tmux('resize-window', '-x', '30', '-y', '24');
  await sees(/^> SHOW '(緑茶){5}緑\n {2}(茶緑){7}\n {2}茶(緑茶){2}' *\nscratch/m);
  expect(screen('-S', '-')).not.toContain('prorata>');
});

test('output is paged, stays text, and has no colour under NO_COLOR', async () => {
  const { tmux, screen, sees, keys, enter } = await terminal({ NO_COLOR: '1' });
  enter("DEFINE n DIMENSION INTEGER; MAINTAIN n ADD 100000; SHOW '\\x1b]2;taken\\x07'; REPORT n");
  await sees(' more ');
  expect(screen('-S', '-')).toContain('\\x1b]2;taken\\x07');
  expect(tmux('display-message', '-p', '#{pane_title}')).not.toContain('taken');
  keys('Space');
  await sees(/^ +35$/m);
  keys('q');
  await sees(/prorata> *\nscratch/);
  expect(screen('-e', '-S', '-')).not.toMatch(/[[;]3[0-8]m/);
});
