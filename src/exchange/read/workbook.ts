// On the helper thread: the stored values of an xlsx workbook. read-excel-file parses it. It sets no limits, ignores
// merged cells and formats, and reads an error as a blank, so the sheets' XML is looked over first.
import { readFileSync } from 'node:fs';
import { DAY_MS, UNIX_EPOCH_DAY } from '../../cube/calendar.ts';
import { lazyLibrary } from '../../errors/library.ts';
import type { Link, Merge, PaddedCode } from '../jobs.ts';
import { UNCALCULATED } from '../spreadsheet-text.ts';
import { counted, type Field, folded, isoText } from '../table.ts';
import { codeStyles, codesIn } from './padded-codes.ts';
import { attributeOf, columnNumber, tagsIn } from './xml-tags.ts';

const fflate = lazyLibrary<typeof import('fflate')>('fflate');

const MAX_UNPACKED_BYTES = 500e6;
const MAX_ROWS = 1_048_576;
/** The library fills in the whole rectangle from A1 to the last row and column that hold anything. */
const MAX_CELLS = 50e6;
const NOT_A_WORKBOOK = 'it is not an xlsx workbook, or it is protected by a password';
const SMALLER = 'save the table as CSV';

const ERROR_TYPE = /(<(?:\w+:)?c\s[^<>]*?\bt=["'])e(?=["'])/g;
/** A formula with no value after it, or with an empty one that is not text. */
const NO_VALUE =
  /<((?:\w+:)?)c\b([^<>]*)>\s*<\1f\b[^<>]*?(?:\/>|>[^<]*<\/\1f>)\s*(<\1v\s*\/>|<\1v><\/\1v>)?\s*<\/\1c>/g;
const ROW_OR_CELL = /<(?:\w+:)?(?:row|c)\s(?:[^<>]*?\s)?r\s*=\s*["']([^"'\d<>]*)([^"'<>]*)["'][^<>]*?(\/?)>/g;
const MERGE = /<(?:\w+:)?mergeCell\s[^<>]*?ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)/g;
const WORKBOOK = 'xl/workbook.xml';
const STYLES = 'xl/styles.xml';
const EMPTY_SHEET = '<worksheet><sheetData/></worksheet>';

/** As text, an error or a formula with no stored value cannot pass for a blank. */
function withErrorsAsText(xml: string): string {
  return xml
    .replace(ERROR_TYPE, '$1str')
    .replace(NO_VALUE, (cell, prefix: string, attributes: string, empty?: string) => {
      if (empty && /\bt=["']str/.test(attributes)) return cell;
      const others = attributes.replace(/\st=["']\w+["']/, '');
      return `<${prefix}c${others} t="str"><${prefix}v>${UNCALCULATED}</${prefix}v></${prefix}c>`;
    });
}

/** The cells in the rectangle that the library would fill in. */
function extentOf(xml: string): number {
  let [rows, columns] = [0, 0];
  for (const [, letters, digits, isEmpty] of xml.matchAll(ROW_OR_CELL)) {
    if (!(Number(digits) <= MAX_ROWS)) throw new Error(`it claims a row ${digits.slice(0, 20)}, which no sheet has`);
    if (!letters || isEmpty) continue;
    rows = Math.max(rows, Number(digits));
    columns = Math.max(columns, columnNumber(letters));
  }
  return rows * columns;
}

function mergesIn(xml: string): Merge[] {
  const merges = Array.from(xml.matchAll(MERGE), ([, letters, top, bottom]) => {
    return { column: columnNumber(letters) - 1, top: Number(top) - 1, bottom: Number(bottom) - 1 };
  });
  return merges.filter(({ top, bottom }) => bottom > top);
}

function unpack(path: string): Record<string, Uint8Array> {
  const bytes = readFileSync(path);
  if (bytes.toString('latin1', 0, 2) !== 'PK') {
    throw new Error(NOT_A_WORKBOOK);
  }
  const isXml = (name: string): boolean => /\.(xml|rels)$/i.test(name) && !/calcChain|pivotCache/.test(name);
  let claimed = 0;
  const count = ({ name, originalSize }: { name: string; originalSize: number }): boolean => {
    if (isXml(name)) claimed += originalSize;
    return false;
  };
  asDamaged(() => fflate().unzipSync(bytes, { filter: count }));
  if (claimed > MAX_UNPACKED_BYTES) {
    throw new Error(
      `it unpacks to ${counted(claimed, 'byte')}, and the limit is ${MAX_UNPACKED_BYTES / 1e6} MB: ${SMALLER}`,
    );
  }
  return asDamaged(() => fflate().unzipSync(bytes, { filter: ({ name }) => isXml(name) }));
}

function damaged(cause: unknown): never {
  throw new Error(`it is damaged (${(cause as Error).message}); open it in a spreadsheet, and save it again`, {
    cause,
  });
}

function asDamaged<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    return damaged(error);
  }
}

function textIn(part: Uint8Array | undefined): string {
  return new TextDecoder().decode(part);
}

/** The part that holds each sheet, in the order of the tabs. */
function sheetParts(parts: Record<string, Uint8Array>): string[] {
  const tags = (part: string, name: string): string[] => tagsIn(textIn(parts[part]), name);
  const targets = new Map(
    tags('xl/_rels/workbook.xml.rels', 'Relationship').map((tag) => [
      attributeOf(tag, 'Id'),
      attributeOf(tag, 'Target'),
    ]),
  );
  return tags(WORKBOOK, 'sheet').map((tag) => {
    const target = targets.get(attributeOf(tag, '\\w+:id')) ?? '';
    return target.startsWith('/') ? target.slice(1) : `xl/${target}`;
  });
}

function fieldOf(cell: unknown): Field {
  if (!(cell instanceof Date)) return typeof cell === 'number' ? cell : String(cell ?? '');
  // A number with a date's format may be far outside the calendar.
  return Number.isNaN(cell.getTime()) ? '#NUM!' : isoText(UNIX_EPOCH_DAY + cell.getTime() / DAY_MS);
}

/** Sends every sheet. If one is wanted, the others come without their rows. */
export async function readWorkbook(path: string, wanted: string | undefined, link: Link): Promise<void> {
  const { default: readExcelFile } = await import('read-excel-file/node');
  const parts = unpack(path);
  const files = sheetParts(parts);
  if (files.length === 0) throw new Error(NOT_A_WORKBOOK);
  // The library knows only one of the two ways to say that dates count from 1904.
  parts[WORKBOOK] = Buffer.from(textIn(parts[WORKBOOK]).replace(/(?<=date1904=["'])true/, '1'));
  const blanks = Object.fromEntries(files.map((file) => [file, Buffer.from(EMPTY_SHEET)]));
  const parse = (sheets: Record<string, Uint8Array>): ReturnType<typeof readExcelFile<number>> => {
    const archive = fflate().zipSync({ ...parts, ...blanks, ...sheets }, { level: 0 });
    return readExcelFile(Buffer.from(archive.buffer), { trim: false }).catch(damaged);
  };
  const names = wanted === undefined ? undefined : (await parse({})).map(({ sheet }) => folded(sheet));
  const [sheets, merges] = [{} as Record<string, Uint8Array>, [] as Merge[][]];
  const [styles, codes] = [codeStyles(textIn(parts[STYLES])), [] as PaddedCode[][]];
  let cells = 0;
  for (const [index, file] of files.entries()) {
    if (names && names[index] !== folded(wanted as string)) continue;
    const xml = textIn(parts[file]);
    cells += extentOf(xml);
    if (cells > MAX_CELLS) {
      const span = `its sheets span ${counted(cells, 'cell')}, and the limit is ${MAX_CELLS.toLocaleString('en-US')}`;
      throw new Error(`${span}: name one with SHEET, delete stray cells far from the table, or ${SMALLER}`);
    }
    [merges[index], codes[index]] = [mergesIn(xml), codesIn(xml, styles)];
    sheets[file] = Buffer.from(withErrorsAsText(xml));
  }
  for (const [index, { sheet, data }] of (await parse(sheets)).entries()) {
    // A chart's tab has no data.
    link.send({
      kind: 'sheet',
      name: sheet,
      rows: (data ?? []).map((row) => row.map(fieldOf)),
      merges: merges[index] ?? [],
      codes: codes[index] ?? [],
    });
  }
}
