// A combination of values as text: `<Tea, North>`. Commas part the values, or spaces where there is no comma. A value
// that holds such marks itself is quoted, so that every label can be read back.
import type { Dimension } from './dimension.ts';

export interface Part {
  readonly text: string;
  readonly quoted: boolean;
}

const QUOTED = /'((?:[^'\\]|\\.)*)'/y;

/** A value as it stands between the brackets. `bracketed` says that its label is a tuple itself. */
export function asPart(label: string, bracketed: boolean): string {
  return bracketed || !/[,<>]|^['\s]|\s$/.test(label) ? label : `'${label.replace(/['\\]/g, '\\$&')}'`;
}

/** What is between the outer angle brackets, if the text has them. */
export function insideAngles(text: string): string | undefined {
  return /^\s*<(.*)>\s*$/s.exec(text)?.[1];
}

export function partOf(piece: string): Part {
  const text = piece.trim();
  QUOTED.lastIndex = 0;
  const match = QUOTED.exec(text);
  return match?.[0] === text ? { text: match[1].replace(/\\(.)/g, '$1'), quoted: true } : { text, quoted: false };
}

/** Cuts at each separator that is outside quotes and inner brackets. */
function split(text: string, separator: string): string[] {
  const pieces: string[] = [];
  let [start, depth] = [0, 0];
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === "'" && (index === 0 || ' ,<'.includes(text[index - 1]))) {
      QUOTED.lastIndex = index;
      if (QUOTED.test(text)) index = QUOTED.lastIndex - 1;
    } else if (character === '<') depth++;
    else if (character === '>') depth--;
    else if (character === separator && depth === 0) {
      pieces.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...pieces, text.slice(start)].filter((piece) => piece.trim() !== '');
}

/** The parts of a tuple, if the text is one of that many. */
export function partsOf(text: string, count: number): Part[] | undefined {
  const inside = insideAngles(text);
  if (inside === undefined) return undefined;
  let pieces = count === 1 ? [inside] : split(inside, ',');
  if (pieces.length < count) pieces = split(inside, ' ');
  return pieces.length === count ? pieces.map(partOf) : undefined;
}

/** The slot that a part names, or -1. A bare whole number that is no value is a position. */
export function slotOfPart(dimension: Dimension, { text, quoted }: Part, loosely: boolean): number {
  const slot = loosely ? dimension.findLoosely(text) : dimension.find(text);
  return slot >= 0 || quoted || !/^\d+$/.test(text) ? slot : dimension.findNumber(Number(text));
}

export function tupleLabel(bases: readonly Dimension[], slotOf: (base: number) => number): string {
  return `<${bases.map((base, index) => asPart(base.label(slotOf(index)), base.bracketed)).join(', ')}>`;
}
