// A spreadsheet that opens a CSV file runs =SUM(A1) and turns 0010 into 10. An apostrophe in front keeps both as text.
import { MONTH_NAMES } from '../cube/date-style.ts';

const FORMULA = /^[=+\-@＝＋－＠\s]|\s$/;
const NUMBER_OR_DATE = /^(?!(?:0|[1-9]\d{0,10})$)[.(]?\p{Sc}? ?\d[\d.,:/\-eE%) ]*(?:\p{Sc}|[AaPp][Mm])?$/u;
const MONTH = `(?:${MONTH_NAMES.flatMap((name) => [name, name.slice(0, 3)]).join('|')}|Sept)`;
const NAMED_DATE_OR_TRUTH = new RegExp(
  String.raw`^(?:${MONTH}[-/ ]?\d[\d,/\- ]*|\d{1,4}[-/ ]?${MONTH}[\d/\- ]*|TRUE|FALSE)$`,
  'i',
);
/** JAN24 and 05JAN24 head the columns of periods, and are dates. */
const PERIOD_NAME = /^(?:\d\d)?[A-Z]{3}\d\d$/i;

function needsGuard(text: string): boolean {
  const bare = text.replace(/^'+/, '');
  return FORMULA.test(bare) || NUMBER_OR_DATE.test(bare) || (NAMED_DATE_OR_TRUTH.test(bare) && !PERIOD_NAME.test(bare));
}

export function guarded(text: string): string {
  return needsGuard(text) ? `'${text}` : text;
}

/** As `guarded`, for a field that may be a number and should then stay one. */
export function defused(field: string): string {
  return /^\s*(?:[=@]|[+-].*[\p{L}(=|])/su.test(field) && !Number.isFinite(Number(field)) ? `'${field}` : field;
}

/** The text that a field of a CSV file stands for. */
export function unguarded(field: string): string {
  const text = field.replace(/\r\n?/g, '\n');
  if (text[0] === "'" && needsGuard(text)) return text.slice(1);
  return (/^(?:=| +)"([^"]*)" *$/.exec(text)?.[1] ?? text).trim();
}

export function csvField(text: string, delimiter = ','): string {
  return text.includes(delimiter) || /["\r\n;\t]|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Stands in for a formula whose value the workbook does not store. */
export const UNCALCULATED = '#UNCALCULATED!';

/** What is wrong with a cell that shows a spreadsheet's error. */
export function errorCell(text: string): string | undefined {
  if (text === UNCALCULATED) return 'a formula has no stored value; open the workbook, and save it again';
  return /^#(?:N\/A|NAME\?|(?:DIV\/0|REF|VALUE|NUM|NULL|SPILL|CALC)!)$/.test(text)
    ? `the cell shows ${text}`
    : undefined;
}
