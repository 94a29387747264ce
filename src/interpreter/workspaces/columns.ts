import { align, widthOf } from '../../report/text.ts';
import type { Session } from '../session.ts';

/** Prints rows of text in columns. Those from `numbersFrom` on are set to the right. */
export function printColumns(session: Session, rows: readonly (readonly string[])[], numbersFrom = Infinity): void {
  const widths: number[] = [];
  for (const row of rows) for (const [at, text] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(text));
  for (const row of rows) {
    const cells = row.map((text, at) => align(text, widths[at], at < numbersFrom ? 'left' : 'right'));
    session.print(cells.join('  ').trimEnd());
  }
}
