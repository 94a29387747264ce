import type { Dimension } from '../../cube/dimension.ts';
import type { Course } from '../../cube/space.ts';
import { DECIMAL, fromUnits } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { oneLine } from '../../errors/printable.ts';
import { drawBars, drawLines, MARKERS, type Series } from '../../report/chart.ts';
import { courseOf, type Edge, Grid } from '../../report/grid.ts';
import { formatNumber } from '../../report/number.ts';
import { asTime } from '../expression/dates.ts';
import { display, numberStyle } from '../expression/display.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';
import { parseView, unplaced, type View } from './measures.ts';
import { LSIZE, MAX_WIDTH } from './options.ts';

const MAX_POINTS = 1_000_000;

/** Categories go down and series across. A dimension with one value in status is only a caption. */
function gridOf(view: View): Grid {
  const { dimensions, placement } = view;
  const free = unplaced(view).filter(({ status }) => status.length > 1);
  const ranked = [...free.filter(asTime), ...free.filter((dimension) => !asTime(dimension))];
  const next = (): Course[] => ranked.splice(0, 1).map((dimension) => courseOf(dimension));
  const down = placement.down ?? next();
  return new Grid(dimensions, { down, across: placement.across ?? next() });
}

function currentLabel(dimension: Dimension): string {
  return oneLine(dimension.label(dimension.current));
}

function labelAt(edge: Edge, place: number): string {
  edge.standAt(place);
  return edge.dimensions.map(currentLabel).join(' ');
}

function seriesOf(session: Session, { measures }: View, { across, down }: Grid): Series[] {
  return Array.from({ length: across.size }, (_, place) => {
    const label = labelAt(across, place);
    session.machine.pool.poll();
    return measures.map(({ title, type, read }): Series => {
      const cells = new Float64Array(down.size).map((_, row) => {
        down.standAt(row);
        return read() as number;
      });
      return {
        label: measures.length > 1 || !label ? `${label} ${oneLine(title)}`.trim() : label,
        values: cells.map((cell) => fromUnits(cell, type)),
        text: (index) => display(session, cells[index], type),
      };
    });
  }).flat();
}

function printCharts(session: Session, view: View, kind: 'BAR' | 'LINE' | undefined): void {
  const wrong = view.measures.find(({ type }) => type.kind !== 'number');
  if (wrong) throw new DmlError(`a chart shows numbers, and ${wrong.title} is not one`);
  const grid = gridOf(view);
  const { pages, down, across } = grid;
  if (down.size * across.size * view.measures.length > MAX_POINTS) {
    throw new DmlError(`a chart has at most ${MAX_POINTS.toLocaleString('en-US')} points`, {
      fix: 'LIMIT its dimensions first.',
    });
  }
  const width = Math.min(session.option(LSIZE), MAX_WIDTH);
  const asLines = kind ? kind === 'LINE' : down.dimensions.some(asTime);
  const tickStyle = { ...numberStyle(session, DECIMAL), decimals: undefined };
  const title = oneLine(view.measures.map((measure) => measure.title).join(', '));
  const print = (caption: string, lines: Iterable<string>): void => {
    session.print(`\n${caption}`);
    for (const line of lines) {
      session.machine.pool.poll();
      session.print(line);
    }
  };
  grid.visit(() => {
    const categories = Array.from({ length: down.size }, (_, place) => labelAt(down, place));
    for (let page = 0; page < pages.size && session.outfile.isRead(); page++) {
      pages.standAt(page);
      const caption = [
        title,
        ...pages.dimensions.map((dimension) => `${dimension.name}: ${currentLabel(dimension)}`),
      ].join('   ');
      const series = seriesOf(session, view, grid);
      if (!asLines) print(caption, drawBars({ categories, series }, width));
      for (let from = 0; asLines && from < series.length; from += MARKERS.length) {
        const some = series.slice(from, from + MARKERS.length);
        const named = some.length === 1 && series.length > 1 ? `${caption}   ${some[0].label}` : caption;
        print(
          named,
          drawLines({ categories, series: some }, width, (tick) => formatNumber(tick, DECIMAL, tickStyle)),
        );
      }
    }
  });
}

export const CHART: Command = {
  name: 'CHART',
  extension: true,
  signature: 'CHART [BAR | LINE] [DOWN dimension] [ACROSS dimension:] expression...',
  help: 'Draws the cells in status, within LSIZE. The DOWN dimension gives the bars or the points: by default a time dimension, which is drawn as lines, or else the first. Each expression, and each value of the next dimension, is a series. Further dimensions get a chart for each value.',
  example: 'CHART LINE budget actual',
  parse(cursor) {
    // A dimension is often called `line`: the word is the chart's kind only if something follows that can stand alone.
    const kind = cursor.peek(1) && cursor.peek(1)?.kind !== 'symbol' ? cursor.accept('BAR', 'LINE') : undefined;
    const view = parseView(cursor);
    return (session) => printCharts(session, view(session.binder), kind);
  },
};
