// Bars and lines in plain text. Series differ by label or by marker, so a chart needs no colour.
import { align, shorten, widthOf } from './text.ts';

export interface Series {
  readonly label: string;
  /** One for each category. NaN is NA. */
  readonly values: Float64Array;
  /** A value as it is printed. */
  readonly text: (index: number) => string;
}

export interface Chart {
  readonly categories: readonly string[];
  readonly series: readonly Series[];
}

const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];
export const MARKERS = ['●', '○', '◆', '◇', '▲', '△'];
const OVERLAP = '✱';
const LINE_HEIGHT = 12;
/** Below this, a power of ten is no longer exact enough to step by. */
const LEAST_STEP = 1e-300;

function widest(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
}

/** Infinite the wrong way round if all is NA. */
function rangeOf(series: readonly Series[]): [least: number, most: number] {
  let [least, most] = [Infinity, -Infinity];
  for (const { values } of series) {
    for (const value of values) {
      if (value < least) least = value;
      if (value > most) most = value;
    }
  }
  return [least, most];
}

/** One bar a line, from a common zero. A value that is not zero always shows. */
export function* drawBars({ categories, series }: Chart, width: number): Generator<string> {
  const names = series.length > 1 ? series.map(({ label }) => label) : [];
  const [labelWidth, nameWidth] = [categories, names].map((texts) => Math.min(widest(texts), Math.max(1, width >> 2)));
  const valueWidth = widest(series.flatMap(({ text }) => categories.map((_, index) => text(index))));
  const room = Math.max(4, width - labelWidth - (nameWidth && nameWidth + 1) - valueWidth - 3);
  const [least, most] = rangeOf(series);
  // Halves, because the span of two doubles can be more than a double.
  const [below, above] = [Math.max(0, -least) / 2, Math.max(0, most) / 2];
  const lengthOf = (half: number): number => (half / (below + above || 1)) * (room - Number(below > 0 && above > 0));
  const left = Math.max(Number(least < 0), Math.ceil(lengthOf(below) - 1e-9));
  for (const [index, category] of categories.entries()) {
    for (const [which, { label, values, text }] of series.entries()) {
      const value = values[index];
      const length = lengthOf(Math.abs(value) / 2);
      const [halves, eighths] = [2, 8].map((parts) => Math.max(1, Math.round(length * parts)));
      const negative = value < 0 ? (halves % 2 ? '▐' : '') + '█'.repeat(halves >> 1) : '';
      const positive = value > 0 ? '█'.repeat(eighths >> 3) + EIGHTHS[eighths % 8] : '';
      const labels = [align(which === 0 ? shorten(category, labelWidth) : '', labelWidth, 'left')];
      if (nameWidth) labels.push(align(shorten(label, nameWidth), nameWidth, 'left'));
      yield `${labels.join(' ')} ${align(text(index), valueWidth, 'right')} ${negative.padStart(left)}│${positive}`;
    }
  }
}

/** Round values that cover a range in about four steps. */
function ticksOf(least: number, most: number): number[] {
  const rough = Math.max(LEAST_STEP, most / 4 - least / 4 || Math.abs(most) / 4 || 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 2.5, 5].find((factor) => factor * power >= rough) ?? 10) * power;
  const first = Math.floor(least / step);
  const count = Math.max(1, Math.min(6, Math.ceil(most / step) - first));
  return Array.from({ length: count + 1 }, (_, index) => Number(((first + index) * step).toPrecision(15)));
}

function axisLabels(categories: readonly string[], columnOf: (index: number) => number, room: number): string {
  const size = Math.min(widest(categories), room);
  const spacing = categories.length > 1 ? columnOf(categories.length - 1) / (categories.length - 1) : room;
  const every = Math.max(1, Math.ceil((size + 1) / spacing));
  let line = '';
  for (let index = 0; index < categories.length; index += every) {
    if (columnOf(index) + size <= room) line = align(line, columnOf(index), 'left') + shorten(categories[index], size);
  }
  return line;
}

/** Takes at most as many series as there are markers. A line has a gap at NA. */
export function* drawLines(
  { categories, series }: Chart,
  width: number,
  spell: (value: number) => string,
): Generator<string> {
  const [least, most] = rangeOf(series);
  if (least > most) {
    yield 'Every value is NA.';
    return;
  }
  const ticks = ticksOf(least, most);
  const spelt = ticks.map(spell);
  const tickLabels = widest(spelt) > Math.max(12, width / 3) ? ticks.map((tick) => tick.toExponential()) : spelt;
  const margin = widest(tickLabels);
  const rowsPerTick = Math.ceil(LINE_HEIGHT / (ticks.length - 1));
  const room = Math.max(8, width - margin - 2);
  const plotWidth = Math.max(4, room - Math.min(widest(categories), room >> 2));
  const gaps = Math.max(1, categories.length - 1);
  const spacing = plotWidth >= gaps ? Math.min(16, Math.floor(plotWidth / gaps)) : plotWidth / gaps;
  const columnOf = (index: number): number => Math.round(index * spacing);
  const top = (ticks.length - 1) * rowsPerTick;
  const rowOf = (value: number): number =>
    Math.max(0, Math.min(top, Math.round(((value - ticks[0]) / (ticks[1] - ticks[0])) * rowsPerTick) || 0));
  const columns = columnOf(categories.length - 1) + 1;
  const zeroRow = least < 0 && most > 0 ? rowOf(0) : -1;
  const canvas = Array.from({ length: top + 1 }, (_, row) =>
    new Array<string>(columns).fill(row === zeroRow ? '─' : ' '),
  );
  for (const { values } of series) {
    for (let index = 1; index < values.length; index++) {
      const [from, to] = [columnOf(index - 1), columnOf(index)];
      for (let column = from + 1; column < to; column++) {
        const value = values[index - 1] + ((values[index] - values[index - 1]) * (column - from)) / (to - from);
        if (!Number.isNaN(value)) canvas[rowOf(value)][column] = '·';
      }
    }
  }
  series.forEach(({ values }, which) => {
    values.forEach((value, index) => {
      if (Number.isNaN(value)) return;
      const [row, column] = [canvas[rowOf(value)], columnOf(index)];
      row[column] = ` ·─${MARKERS[which]}`.includes(row[column]) ? MARKERS[which] : OVERLAP;
    });
  });
  for (let row = top; row >= 0; row--) {
    const label = tickLabels[row / rowsPerTick];
    yield `${(label ?? '').padStart(margin)} ${label === undefined ? '│' : '┤'}${canvas[row].join('')}`.trimEnd();
  }
  const indent = ' '.repeat(margin + 1);
  yield `${indent}└${'─'.repeat(columns)}`;
  yield `${indent} ${axisLabels(categories, columnOf, room)}`;
  if (series.length === 1) return;
  const overlaps = canvas.some((row) => row.includes(OVERLAP)) ? [`${OVERLAP} several`] : [];
  let legend = indent;
  for (const key of [...series.map(({ label }, which) => `${MARKERS[which]} ${label}`), ...overlaps]) {
    if (legend !== indent && widthOf(legend + key) + 3 > width) {
      yield legend;
      legend = indent;
    }
    legend += (legend === indent ? ' ' : '   ') + shorten(key, room);
  }
  yield legend;
}
