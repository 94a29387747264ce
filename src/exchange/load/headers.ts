import { DmlError } from '../../errors/dml-error.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { asName, folded, listed, nameless, type Source, shown } from '../table.ts';

interface Headed {
  readonly headers: readonly string[];
  readonly source: Source;
}

/** The column with this header, or -1. The closest spelling wins, and two that are equally close are an error. */
export function findColumn({ headers, source }: Headed, header: string): number {
  for (const spelling of [folded, asName]) {
    const wanted = spelling(header);
    const found = headers.flatMap((text, column) => (spelling(text || nameless(column)) === wanted ? column : []));
    const exact = found.filter((column) => headers[column] === header);
    if (found.length === 1 || exact.length === 1) return exact[0] ?? found[0];
    if (found.length > 1) {
      throw new DmlError(`${source.name} has ${found.length} columns called ${shown(header)}`, {
        fix: 'Give each its own header.',
      });
    }
  }
  return -1;
}

export function requireColumn(reading: Headed, header: string, advice = ''): number {
  const column = findColumn(reading, header);
  if (column >= 0) return column;
  const headers = reading.headers
    .slice(0, reading.headers.findLastIndex(Boolean) + 1)
    .map((text, column) => text || nameless(column));
  const hint = didYouMean(header, headers, "'") ?? advice;
  throw new DmlError(`${reading.source.name} has no column ${shown(header)}`, {
    fix: `Its columns are ${listed(headers, 20)}. ${hint}`.trim(),
  });
}
