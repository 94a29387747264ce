import { TimeDimension } from '../../cube/time-dimension.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { folded, listed, shown } from '../table.ts';
import { DATE_ORDER } from './date-text.ts';
import { type MemberNaming, UNUSABLE } from './labels.ts';
import type { Reading } from './reading.ts';

export interface AcrossColumn {
  readonly column: number;
  /** The value that its header names. */
  readonly id: number;
}

/** The pattern of a header, whatever its letters and digits are. */
function shapeOf(header: string): string {
  return header.replace(/\d+/g, '9').replace(/\p{L}+/gu, 'a');
}

/**
 * The columns of a wide table that hold one object's data. Their headers are values of the dimension, with the prefix
 * and a slash in front where the table holds several objects.
 */
export function acrossColumns(
  reading: Reading,
  naming: MemberNaming,
  free: readonly number[],
  appends: boolean,
  prefix: string,
  needsPrefix: boolean,
): AcrossColumn[] {
  const { headers, source } = reading;
  const { dimension } = naming;
  const start = `${folded(prefix)} / `;
  const prefixed = free.filter((column) => folded(headers[column]).startsWith(start));
  const columns = prefixed.length > 0 || needsPrefix ? prefixed : free;
  const textOf = (column: number): string => {
    return columns === prefixed
      ? headers[column].split(' / ').slice(prefix.split(' / ').length).join(' / ')
      : headers[column];
  };
  // Only a period shows by its spelling that it is a value. Other headers may be anything.
  const takesNew = appends && (dimension instanceof TimeDimension || dimension.size === 0 || columns === prefixed);
  const origin = { owner: 'header', where: () => reading.where(-1) };
  const read = (): (number | object)[] => columns.map((column) => naming.idOf(textOf(column), origin, takesNew));
  let ids = read();
  if (ids.includes(UNUSABLE)) {
    // A later header may have shown the order of day and month.
    const convention = reading.convention(DATE_ORDER, origin.owner);
    convention.beginScan();
    ids = read();
    convention.settle();
  }
  const found = columns
    .map((column, index) => ({ column, id: ids[index] }))
    .filter((entry): entry is AcrossColumn => typeof entry.id === 'number' && entry.id >= 0);
  if (found.length === 0) {
    const form = needsPrefix
      ? `With several objects, a header is written '${prefix} / value'.`
      : `Add the values to ${dimension.name} first.`;
    throw new DmlError(`no header of ${source.name} is a value of ${dimension.name}`, {
      fix: `Its columns are ${listed(headers)}. ${form}`,
    });
  }
  const byId = new Map<number, string[]>();
  for (const { column, id } of found) {
    const [header, others] = [headers[column], byId.get(id) ?? []];
    // The months of a year add up to it. A column for the year itself would be counted twice.
    const twin = others.find((other) => folded(other) === folded(header) || shapeOf(other) !== shapeOf(header));
    if (twin !== undefined) {
      throw new DmlError(
        `${source.name} has two columns for ${dimension.name} ${shown(naming.label(id))}: ${listed([twin, header])}`,
        { fix: 'Remove or rename one of them.' },
      );
    }
    byId.set(id, [...others, header]);
  }
  return found;
}
