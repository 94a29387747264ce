// BROWSE on the screen's thread: keys become actions, and frames become rows.
import { oneLine, printable, shorten, widthOf, wrap } from '../index.ts';
import { Editor } from './editor.ts';
import type { Key } from './keys.ts';
import { paint } from './paint.ts';
import type { GridAction, GridFrame } from './protocol.ts';
import { keyHints, statusLine } from './status-line.ts';

const FAR = Number.MAX_SAFE_INTEGER;

const ACTIONS: Readonly<Record<string, GridAction>> = {
  up: { kind: 'move', side: 'down', by: -1 },
  down: { kind: 'move', side: 'down', by: 1 },
  left: { kind: 'move', side: 'across', by: -1 },
  right: { kind: 'move', side: 'across', by: 1 },
  pageup: { kind: 'move', side: 'down', by: -1, screens: true },
  pagedown: { kind: 'move', side: 'down', by: 1, screens: true },
  '<': { kind: 'move', side: 'across', by: -1, screens: true },
  '>': { kind: 'move', side: 'across', by: 1, screens: true },
  home: { kind: 'move', side: 'across', by: -FAR },
  end: { kind: 'move', side: 'across', by: FAR },
  g: { kind: 'move', side: 'down', by: -FAR },
  G: { kind: 'move', side: 'down', by: FAR },
  return: { kind: 'fold', side: 'down' },
  ' ': { kind: 'fold', side: 'across' },
  a: { kind: 'fold all' },
  tab: { kind: 'pick', by: 1 },
  'shift+tab': { kind: 'pick', by: -1 },
  '[': { kind: 'turn', by: -1 },
  ']': { kind: 'turn', by: 1 },
  r: { kind: 'place', side: 'down' },
  c: { kind: 'place', side: 'across' },
  p: { kind: 'place', side: 'pages' },
  x: { kind: 'transpose' },
  h: { kind: 'hold' },
  e: { kind: 'explain' },
  u: { kind: 'undo' },
  'ctrl+z': { kind: 'undo' },
  y: { kind: 'redo' },
  delete: { kind: 'edit', text: 'NA' },
};

const HELP = `Change
  1200  +50  +10%  -10%   type on a cell or a total, then Enter, ↑ or ↓
  =   Delete              type any value; make the cell NA
  h                       hold the cell (#): edits above it leave it alone
  u   y                   undo; redo. Changed cells are marked *
  e                       explain the cell
Move
  arrows  PgUp PgDn  < >  a cell; a screen of rows; a screen of columns
  g G   Home End          first and last row; first and last column
  /                       find a value by name
  Enter   Space           open or close the row; the column
Pivot
  Tab                     pick a dimension: it is underlined
  [ ]                     its previous and next value
  r   c   p               move it to the rows, the columns or the pages
  a                       open or close all of it
  x                       swap rows and columns
q or Esc goes back to the prompt, where HISTORY lists the edits as DML.`;

/** The rows that are left for the grid above its foot. A low screen does without the status and the hints. */
export function gridHeight(height: number): number {
  return height - (height < 12 ? 2 : 4);
}

export class GridMode {
  private frame: GridFrame | undefined;
  private input: { kind: 'edit' | 'find'; editor: Editor } | undefined;
  /** Text that covers the grid, and how far it has been scrolled. */
  private sheet: { text: string; top: number } | undefined;
  /** The arrow that ended an edit, and moves on once that has been made. */
  private following: Key | undefined;
  /** The edits, to stay on the screen afterwards. */
  readonly statements: string[] = [];

  /** `onEdit` hears that the user has begun to type a value. */
  constructor(private readonly onEdit: () => void) {}

  show(frame: GridFrame, action: GridAction): void {
    this.frame = frame;
    if (frame.failure || frame.printed) this.following = undefined;
    if (frame.statement) this.statements.push(frame.statement);
    if (action.kind === 'explain' && frame.printed) this.sheet = { text: frame.printed.trim(), top: 0 };
  }

  takeFollowingKey(): Key | undefined {
    const { following } = this;
    this.following = undefined;
    return following;
  }

  press(key: Key): GridAction | 'leave' | undefined {
    const { name } = key;
    const { input, sheet } = this;
    if (sheet) {
      const by = { up: -1, down: 1, pageup: -10, pagedown: 10 }[name];
      this.sheet = by ? { ...sheet, top: Math.max(0, sheet.top + by) } : undefined;
    } else if (input) {
      const moves = input.kind === 'edit' && (name === 'up' || name === 'down');
      const applies = moves || name === 'return';
      if (applies || name === 'escape' || name === 'ctrl+c') this.input = undefined;
      else input.editor.press(key);
      if (moves) this.following = key;
      if (applies && input.editor.text) return { kind: input.kind, text: input.editor.text };
    } else if (name === '?') this.sheet = { text: HELP, top: 0 };
    else if (/^([\d+\-.=/]|paste)$/.test(name)) {
      this.input = { kind: name === '/' ? 'find' : 'edit', editor: new Editor() };
      if (name !== '/') this.onEdit();
      if (name !== '/' && name !== '=') this.input.editor.set(key.text.trim());
    } else return ['q', 'escape', 'ctrl+c', 'ctrl+d'].includes(name) ? 'leave' : ACTIONS[name];
    return undefined;
  }

  /** `progress` takes the place of the message while the engine is busy. */
  rows(width: number, height: number, progress?: string): string[] {
    const { frame, sheet } = this;
    if (!frame) return [progress ?? ''];
    if (sheet) {
      const lines = wrap(printable(sheet.text).replaceAll('\t', ' '), width);
      sheet.top = Math.min(sheet.top, Math.max(0, lines.length - height + 1));
      const hints = keyHints(
        [['Any key', 'goes back'], ...(lines.length >= height ? [['↑ ↓', 'scroll'] as const] : [])],
        width,
      );
      return [...padded(lines.slice(sheet.top), height - 1), hints];
    }
    const grid = frame.lines.map((spans) => spans.map(({ text, roles = [] }) => paint(text, ...roles)).join(''));
    const position = paint(frame.position, 'hint');
    const status = statusLine(frame.overview, width);
    const gap = width - widthOf(status) - widthOf(position);
    const foot = [
      this.cellRow(frame, width),
      progress ?? this.messageRow(frame, width),
      gap > 1 ? status + ' '.repeat(gap) + position : status,
      this.hintRow(frame, width),
    ].slice(0, height - gridHeight(height));
    // A message that needs more than its row takes it from the grid.
    const rows = foot.flatMap((row) => row.split('\n'));
    return [...padded(grid, Math.max(0, height - rows.length)), ...rows].slice(0, height);
  }

  private cellRow({ note }: GridFrame, width: number): string {
    const value = ` = ${shorten(note.value, width >> 1)}${note.held ? ' (held)' : ''}`;
    return shorten(oneLine(note.reference), Math.max(1, width - widthOf(value))) + paint(value, 'title');
  }

  private messageRow({ failure, statement, printed }: GridFrame, width: number): string {
    const lines = (text: string, look: 'error' | 'notice'): string =>
      wrap(oneLine(text), width)
        .slice(0, 4)
        .map((line) => paint(line, look))
        .join('\n');
    if (this.input) {
      const { kind, editor } = this.input;
      const [under = ' ', ...after] = oneLine(editor.text.slice(editor.cursor));
      return `${paint(kind === 'find' ? 'Find:' : 'New value:', 'prompt')} ${oneLine(editor.text.slice(0, editor.cursor))}${paint(under, 'cursor')}${after.join('')}`;
    }
    if (failure) return lines(failure.message, 'error');
    if (statement && printed && statement !== 'UNDO' && statement !== 'REDO') return lines(printed.trim(), 'notice');
    return statement ? paint(shorten(oneLine(statement), width), 'hint') : '';
  }

  private hintRow({ picked }: GridFrame, width: number): string {
    if (this.input)
      return keyHints(
        [
          ['Enter', this.input.kind === 'find' ? 'finds' : 'applies'],
          ['Esc', 'cancels'],
        ],
        width,
      );
    const name = shorten(picked.toLowerCase(), 12);
    return keyHints(
      [
        ['?', 'keys'],
        ['q', 'back'],
        ['0-9 +', 'edit'],
        ['u', 'undo'],
        ['Enter', 'fold'],
        ['Tab', 'pick'],
        ['[ ]', `step ${name}`],
        ['h', 'hold'],
        ['r c p', 'move it'],
        ['e', 'explain'],
      ],
      width,
    );
  }
}

function padded(rows: readonly string[], height: number): string[] {
  return Array.from({ length: height }, (_, row) => rows[row] ?? '');
}
