// The lines above a report's columns.
import type { Format } from './cell.ts';
import { type Alignment, align, wrap } from './text.ts';

/** A heading over several columns. Neighbours that hold the same object share it. */
export interface Banner {
  readonly text: string;
}

export interface Headed {
  /** Its width and space are the column's. */
  readonly format: Format;
  /** Outermost first. */
  readonly banners: readonly Banner[];
  readonly title: string;
  readonly titleAlignment?: Alignment;
}

interface Span {
  readonly space: number;
  width: number;
  readonly text: string | undefined;
  readonly alignment: Alignment;
}

/** Spans side by side, with their last lines level. */
function drawBand(spans: readonly Span[], fill: string): string {
  const stacks = spans.map(({ text, width }) => (text ? wrap(text, width) : []));
  const height = stacks.reduce((most, { length }) => Math.max(most, length), 0);
  let drawn = '';
  for (let line = 0; line < height; line++) {
    const parts = spans.map(({ space, width, alignment }, index) => {
      const text = stacks[index][line - height + stacks[index].length];
      return ' '.repeat(space) + (text === undefined ? ' '.repeat(width) : align(text, width, alignment, fill));
    });
    drawn += `${parts.join('').trimEnd()}\n`;
  }
  return drawn;
}

/** `level` counts up from the titles. */
function bannerSpans(columns: readonly Headed[], level: number): Span[] {
  const spans: Span[] = [];
  columns.forEach(({ banners, format: { space, width } }, index) => {
    const banner = banners.at(-level);
    if (banner && banner === columns[index - 1]?.banners.at(-level)) spans[spans.length - 1].width += space + width;
    else spans.push({ space, width, text: banner?.text, alignment: 'center' });
  });
  return spans;
}

/** A rule of each column's character. A space leaves a column out. */
export function drawRules(columns: readonly Headed[], character: (index: number) => string): string {
  const rules = columns.map(({ format }, index) => {
    return format.width > 0 ? ' '.repeat(format.space) + character(index).repeat(format.width) : '';
  });
  return `${rules.join('').trimEnd()}\n`;
}

export function drawHeadings(all: readonly Headed[]): string {
  const columns = all.filter(({ format }) => format.width > 0);
  let drawn = '';
  const depth = columns.reduce((most, { banners }) => Math.max(most, banners.length), 0);
  for (let level = depth; level > 0; level--) drawn += drawBand(bannerSpans(columns, level), '-');
  const titles = columns.map(({ format: { space, width }, title, titleAlignment = 'center' }) => {
    return { space, width, text: title, alignment: titleAlignment };
  });
  return drawn + drawBand(titles, ' ') + drawRules(columns, () => '-');
}
