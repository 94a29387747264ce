// Text measured in terminal columns: a CJK character takes two, and a combining mark none.
import { lazyLibrary } from '../errors/library.ts';

const stringWidth = lazyLibrary<typeof import('string-width')>('string-width');
const PLAIN = /^[ -~\u00c0-\u024f]*$/;
let segmenter: Intl.Segmenter | undefined;

export type Alignment = 'left' | 'right' | 'center';

export function widthOf(text: string): number {
  return PLAIN.test(text) ? text.length : stringWidth().default(text);
}

/** The characters as a reader counts them. */
export function graphemes(text: string): string[] {
  if (PLAIN.test(text)) return text.split('');
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** Pieces no wider than `width`, unless a single character is. */
function chop(text: string, width: number): string[] {
  const pieces = [''];
  let used = 0;
  for (const character of graphemes(text)) {
    const size = widthOf(character);
    if (used > 0 && used + size > width) {
      pieces.push('');
      used = 0;
    }
    pieces[pieces.length - 1] += character;
    used += size;
  }
  return pieces;
}

/** As much of the start as fits. */
export function cut(text: string, width: number): string {
  return widthOf(text) <= width ? text : chop(text, width)[0];
}

/** As `cut`, with a mark where something is missing. */
export function shorten(text: string, width: number): string {
  return widthOf(text) <= width ? text : `${width > 1 ? cut(text, width - 1) : ''}…`;
}

/** Breaks at line feeds, then at spaces, and inside a word only if it is wider than a line. */
export function wrap(text: string, width: number): string[] {
  return text.split('\n').flatMap((paragraph) => {
    if (widthOf(paragraph) <= width) return paragraph;
    const lines: string[] = [];
    for (const [, gap, word] of paragraph.matchAll(/( *)([^ ]+| *$)/g)) {
      if (word === '') break;
      const joined = `${lines.at(-1)}${gap}${word}`;
      if (lines.length > 0 && widthOf(joined) <= width) lines[lines.length - 1] = joined;
      else for (const piece of chop(word, width)) lines.push(piece);
    }
    return lines.length > 0 ? lines : '';
  });
}

/** `fill` repeated to exactly the width. */
export function ruleOf(fill: string, width: number): string {
  if (width <= 0) return '';
  if (fill.length === 1 && fill <= '~') return fill.repeat(width);
  const rule = cut(fill.repeat(width), width);
  return rule + ' '.repeat(Math.max(0, width - widthOf(rule)));
}

export function align(text: string, width: number, alignment: Alignment, fill = ' '): string {
  const spare = width - widthOf(text);
  if (spare <= 0) return text;
  const before = alignment === 'left' ? 0 : alignment === 'right' ? spare : spare >> 1;
  return ruleOf(fill, before) + text + ruleOf(fill, spare - before);
}
