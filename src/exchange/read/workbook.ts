// On the helper thread: the stored values of every sheet of an xlsx workbook.
import { readFileSync } from 'node:fs';
import { lazyLibrary } from '../../errors/library.ts';
import type { Link } from '../jobs.ts';
import { UNCALCULATED } from '../spreadsheet-text.ts';
import type { Field } from '../table.ts';

const fflate = lazyLibrary<typeof import('fflate')>('fflate');

const ERROR_TYPE = /(<(?:\w+:)?c\s[^>]*?\bt=["'])e(?=["'])/g;
/** A formula with no value after it, or with an empty one that is not text. */
const NO_VALUE = /<((?:\w+:)?)c\b([^>]*)>\s*<\1f\b[^>]*?(?:\/>|>[^<]*<\/\1f>)\s*(<\1v\s*\/>|<\1v><\/\1v>)?\s*<\/\1c>/g;

/** The library reads an error, or a formula with no stored value, as a blank. As text they cannot pass for one. */
function withErrorsAsText(xml: string): string {
  return xml
    .replace(ERROR_TYPE, '$1str')
    .replace(NO_VALUE, (cell, prefix: string, attributes: string, empty?: string) => {
      if (empty && /\bt=["']str/.test(attributes)) return cell;
      const others = attributes.replace(/\st=["']\w+["']/, '');
      return `<${prefix}c${others} t="str"><${prefix}v>${UNCALCULATED}</${prefix}v></${prefix}c>`;
    });
}

function fieldOf(cell: unknown): Field {
  if (!(cell instanceof Date)) return typeof cell === 'number' ? cell : String(cell ?? '');
  const second = new Date(Math.round(cell.getTime() / 1000) * 1000);
  return second.toISOString().slice(0, 19).replace('T00:00:00', '');
}

export async function readWorkbook(path: string, link: Link): Promise<void> {
  const { unzipSync, zipSync } = fflate();
  const { default: readExcelFile } = await import('read-excel-file/node');
  const bytes = readFileSync(path);
  if (bytes.toString('latin1', 0, 2) !== 'PK') {
    throw new Error('it is not an xlsx workbook, or it is protected by a password');
  }
  const parts = unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/i.test(name) });
  for (const [name, part] of Object.entries(parts)) {
    if (/sheets\/[^/]+$/i.test(name)) parts[name] = Buffer.from(withErrorsAsText(Buffer.from(part).toString()));
  }
  for (const { sheet, data } of await readExcelFile(Buffer.from(zipSync(parts, { level: 0 })), { trim: false })) {
    link.send({ kind: 'sheet', name: sheet, rows: data.map((row) => row.map(fieldOf)) });
  }
}
