// The file of rejected rows: each with its line and its reason, in the source's own separator.
import { csvField, defused } from '../spreadsheet-text.ts';
import { type Batch, type Source, textOf, UNREAD } from '../table.ts';

/** By label column, the text of each code. */
type Texts = readonly (readonly string[])[];

function csvLine({ delimiter = ',' }: Source, fields: readonly string[]): string {
  return fields.map((field) => csvField(defused(field), delimiter)).join(delimiter);
}

/** The whole row if the reader has it, and otherwise the cells that were read. */
function fieldsOf({ rows, labels, figures }: Batch, row: number, names: Texts): string[] {
  if (rows) return rows[row].map(textOf);
  const amounts = figures.map(({ digits, places, texts }) => {
    if (Number.isNaN(digits[row])) return '';
    return places[row] === UNREAD ? texts[digits[row]] : String(digits[row] / 10 ** places[row]);
  });
  return [...labels.map(({ codes }, index) => names[index][codes[row]]), ...amounts];
}

export function rejectedLine(source: Source, batch: Batch, row: number, names: Texts, reason: string): string {
  return csvLine(source, [String(batch.lines[row]), reason, ...fieldsOf(batch, row, names)]);
}

/** Its byte-order mark tells a spreadsheet that it is UTF-8. */
export function rejectsFile(source: Source, headers: readonly string[], lines: readonly string[]): string {
  const header = csvLine(source, [`Rejected ${source.unit}`, 'Reason for rejection', ...headers]);
  return `\ufeff${[header, ...lines].join('\n')}\n`;
}
