// Cells side by side, as lines of text.
import type { Cell, DataType } from '../cube/types.ts';
import { alignmentOf, cellText, type Format } from './cell.ts';
import { align, ruleOf, widthOf } from './text.ts';

export interface Entry {
  /** Undefined leaves the column blank. */
  readonly cell: Cell | undefined;
  readonly type: DataType;
  readonly format: Format;
}

function placed(text: string, { type, format }: Entry, fill: string): string {
  const { width, space, indent, alignment = alignmentOf(type) } = format;
  const room = Math.max(1, width - indent);
  const line =
    alignment === 'right'
      ? align(text, width, alignment, fill)
      : ruleOf(fill, width - room) + align(text, room, alignment, fill);
  return space === 1 ? ` ${line}` : ' '.repeat(space) + line;
}

function blank({ format }: Entry): string {
  return ' '.repeat(format.space + format.width);
}

function rule(entry: Entry, lines: readonly string[], pattern: string): string {
  const { space, width, valueOnly } = entry.format;
  if (!pattern) return blank(entry);
  if (!valueOnly) return ' '.repeat(space) + ruleOf(pattern, width);
  const widest = lines.reduce((most, line) => Math.max(most, widthOf(line)), 0);
  return placed(ruleOf(pattern, widest), entry, ' ');
}

/** One row, with its rules and folded text. Each line ends in a line feed. */
export function drawRow(row: readonly Entry[]): string {
  const entries = row.filter(({ format }) => format.width > 0);
  const texts = entries.map(({ cell, type, format }) => (cell === undefined ? '' : cellText(cell, type, format)));
  let line = '';
  for (let index = 0; index < entries.length; index++) {
    const { fill, over, under } = entries[index].format;
    const text = texts[index];
    if (typeof text !== 'string' || over || under) return drawTallRow(entries, texts);
    line += placed(text, entries[index], fill);
  }
  return `${line.trimEnd()}\n`;
}

function drawTallRow(entries: readonly Entry[], texts: readonly (string | string[])[]): string {
  const stacks = texts.map((text) => (typeof text === 'string' ? [text] : text));
  // Lines count from the one that the row's single-line values are on.
  const starts = entries.map(({ format }, index) => (format.foldUp ? 1 - stacks[index].length : 0));
  const top = starts.reduce((least, start) => Math.min(least, start));
  const bottom = starts.reduce((most, start, index) => Math.max(most, start + stacks[index].length), 1);
  let drawn = '';
  const draw = (part: (entry: Entry, index: number) => string): void => {
    drawn += `${entries.map(part).join('').trimEnd()}\n`;
  };
  const drawRule = (side: 'over' | 'under'): void => {
    if (entries.some(({ format }) => format[side]))
      draw((entry, index) => rule(entry, stacks[index], entry.format[side]));
  };
  drawRule('over');
  for (let line = top; line < bottom; line++) {
    draw((entry, index) => {
      const text = stacks[index][line - starts[index]];
      return text === undefined ? blank(entry) : placed(text, entry, entry.format.fill);
    });
  }
  drawRule('under');
  return drawn;
}
