import { align, widthOf } from '../../report/text.ts';
import type { Session } from '../session.ts';

type Rows = readonly (readonly string[])[];

/** Rows of text as lines in columns. Those from `numbersFrom` on are set to the right. */
export function columns(rows: Rows, numbersFrom = Infinity): string[] {
  const widths: number[] = [];
  for (const row of rows) for (const [at, text] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(text));
  return rows.map((row) => {
    return row
      .map((text, at) => align(text, widths[at], at < numbersFrom ? 'left' : 'right'))
      .join('  ')
      .trimEnd();
  });
}

export function printColumns(session: Session, rows: Rows, numbersFrom?: number): void {
  for (const line of columns(rows, numbersFrom)) session.print(line);
}
