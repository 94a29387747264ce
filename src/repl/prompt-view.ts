// The text being typed, in colour and folded to the screen.
import { align, graphemes, highlight, oneLine, shorten, widthOf } from '../index.ts';
import { type Look, paint } from './paint.ts';

const PROMPT = 'prorata> ';
const CONTINUATION = '     ... ';
const MENU_ROWS = 6;

/** Some of a line, painted. `cursor` is an offset into the line. */
function lineRows(line: string, width: number, cursor = -1): { rows: string[]; cursorRow: number } {
  const highlights = highlight(line);
  const rows: { text: string; look?: Look }[][] = [[]];
  let [offset, used, next, cursorRow] = [0, 0, 0, 0];
  for (const character of graphemes(cursor === line.length ? `${line} ` : line)) {
    const shown = oneLine(character);
    if (used > 0 && used + widthOf(shown) > width) {
      rows.push([]);
      used = 0;
    }
    while (highlights[next]?.to <= offset) next++;
    const isCursor = cursor >= offset && cursor < offset + character.length;
    const look = isCursor ? 'cursor' : highlights[next]?.from <= offset ? highlights[next].kind : undefined;
    const row = rows[rows.length - 1];
    if (row.length > 0 && row[row.length - 1].look === look) row[row.length - 1].text += shown;
    else row.push({ text: shown, look });
    if (isCursor) cursorRow = rows.length - 1;
    used += widthOf(shown);
    offset += character.length;
  }
  return {
    rows: rows.map((row) => row.map(({ text, look }) => (look ? paint(text, look) : text)).join('')),
    cursorRow,
  };
}

function leadsFor(width: number): [first: string, other: string] {
  return width < 40 ? ['> ', '. '] : [PROMPT, CONTINUATION];
}

/** An entry as it stays on the screen. The terminal folds it, so that it can be copied whole. */
export function echoOf(text: string, width: number, most: number): string {
  const [first, other] = leadsFor(width);
  const lines = text.split('\n');
  const shown = lines.slice(0, lines.length > most ? most - 1 : most).map((line, index) => {
    return (index === 0 ? paint(first, 'prompt') : paint(other, 'hint')) + lineRows(line, Infinity).rows[0];
  });
  if (lines.length > most) shown.push(paint(`${other}(${lines.length - shown.length} more lines)`, 'hint'));
  return `${shown.join('\n')}\n`;
}

/** At most `height` rows, around the cursor. */
export function promptRows(text: string, cursor: number, width: number, height: number): string[] {
  const [first, other] = leadsFor(width);
  const lines = text.split('\n');
  const before = text.slice(0, cursor).split('\n');
  const current = before.length - 1;
  const rows: string[] = [];
  let cursorRow = 0;
  for (let index = Math.max(0, current - height); index < Math.min(lines.length, current + height); index++) {
    const drawn = lineRows(
      lines[index],
      Math.max(2, width - first.length),
      index === current ? before[current].length : -1,
    );
    if (index === current) cursorRow = rows.length + drawn.cursorRow;
    drawn.rows.forEach((row, part) => {
      rows.push(
        (part > 0 ? ' '.repeat(first.length) : index === 0 ? paint(first, 'prompt') : paint(other, 'hint')) + row,
      );
    });
  }
  const top = Math.max(0, Math.min(cursorRow - (height >> 1), rows.length - height));
  return rows.slice(top, top + height);
}

/** The choices in columns, a few rows at a time. */
export function menuRows(choices: readonly string[], chosen: number, more: boolean, width: number): string[] {
  const size = Math.min(width, Math.max(...choices.map((choice) => widthOf(oneLine(choice)))) + 2);
  const perRow = Math.floor(width / size);
  const first = Math.floor(Math.max(0, chosen) / (perRow * MENU_ROWS)) * perRow * MENU_ROWS;
  const shown = choices.slice(first, first + perRow * MENU_ROWS).map((choice, index) => {
    const text = shorten(oneLine(choice), size - 1);
    return align(first + index === chosen ? paint(text, 'cursor') : text, size, 'left');
  });
  const rows = Array.from({ length: Math.ceil(shown.length / perRow) }, (_, row) =>
    shown.slice(row * perRow, (row + 1) * perRow).join(''),
  );
  const rest = choices.length - first - shown.length;
  return rest > 0 || more ? [...rows, paint(`and ${more ? 'many' : rest} more`, 'hint')] : rows;
}
