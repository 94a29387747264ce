// A spreadsheet often holds a code as a number, with a format that shows 10 as 0010 or CC-010. As a name it is that text.
import type { PaddedCode } from '../jobs.ts';
import { attributeOf, columnNumber, tagsIn } from './xml-tags.ts';

/** A quoted text, an escaped character, room for a character, a colour or language, or one character. */
const PIECE = /"[^"]*"|\\.|_.|\[[^\]<=>]*\]|./g;
/** Some programs store 12345678 as 1.2345678E7. */
const UNSIGNED_CELL = /<((?:\w+:)?)c(\s[^<>]*[^<>/])>\s*(?:<\1f\b[^<>]*?(?:\/>|>[^<]*<\/\1f>)\s*)?<\1v>(\d[\d.Ee+]*)</g;

type Spelling = (digits: string) => string;

/** Undefined unless a format has only digits and fixed text, and can put zeros in front. */
function spellingOf(format: string): Spelling | undefined {
  const all: string[] = format.match(PIECE) ?? [];
  const pieces = all
    .slice(0, all.includes(';') ? all.indexOf(';') : undefined)
    .filter((piece) => !/^[_[]./.test(piece));
  const isDigit = (piece: string): boolean => piece === '0' || piece === '#';
  if (pieces.filter((piece) => piece === '0').length < 2) return undefined;
  if (!pieces.every((piece) => piece.length > 1 || /[0#\-+() ]/.test(piece))) return undefined;
  const first = pieces.findIndex(isDigit);
  return (digits) => {
    const left = [...digits];
    return pieces.reduceRight((text, piece, index) => {
      if (!isDigit(piece)) return piece.replace(/^\\|^"|"$/g, '') + text;
      return (left.splice(index === first ? 0 : -1).join('') || piece.replace('#', '')) + text;
    }, '');
  };
}

/** By the number of a style in `styles.xml`, how it spells a code. */
export function codeStyles(styles: string): (Spelling | undefined)[] {
  const formats = new Map(
    tagsIn(styles.split(/<(?:\w+:)?dxfs\b/)[0], 'numFmt').map((tag) => [
      attributeOf(tag, 'numFmtId'),
      spellingOf(attributeOf(tag, 'formatCode')),
    ]),
  );
  return tagsIn(styles.split(/(?:<|<\/)(?:\w+:)?cellXfs\b/)[1] ?? '', 'xf').map((tag) =>
    formats.get(attributeOf(tag, 'numFmtId')),
  );
}

export function codesIn(sheet: string, styles: readonly (Spelling | undefined)[]): PaddedCode[] {
  const codes: PaddedCode[] = [];
  for (const [, , tag, stored] of styles.some(Boolean) ? sheet.matchAll(UNSIGNED_CELL) : []) {
    const spell = styles[Number(attributeOf(tag, 's'))];
    const [, letters, row] = (spell && /^([A-Z]+)(\d+)$/.exec(attributeOf(tag, 'r'))) || [];
    if (spell && letters && Number.isSafeInteger(Number(stored)) && /^n?$/.test(attributeOf(tag, 't')))
      codes.push({ row: Number(row) - 1, column: columnNumber(letters) - 1, text: spell(String(Number(stored))) });
  }
  return codes;
}
