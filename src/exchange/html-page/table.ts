import { element } from './elements.ts';
import type { Axis, View } from './view.ts';

/** A browser slows down on more cells than about so many at a time. */
const CELLS_AT_A_TIME = 20_000;
const COLUMNS_AT_A_TIME = 200;

function heading(axis: Axis, index: number, edge: 'row' | 'col', redraw: () => void): HTMLTableCellElement {
  const label = axis.data.labels[index];
  const cell = element('th', { scope: edge, title: label, className: axis.isParent(index) ? 'total' : '' }, [label]);
  if (edge === 'row') cell.style.paddingLeft = `${axis.depths[index] * 1.1 + (axis.isParent(index) ? 0.3 : 1.6)}em`;
  if (!axis.isParent(index)) return cell;
  const onclick = (event: Event): void => {
    event.stopPropagation();
    axis.open[index] = !axis.open[index];
    redraw();
  };
  const open = axis.open[index];
  const button = element('button', { id: `${edge} ${index}`, ariaExpanded: `${open}`, ariaLabel: label, onclick }, [
    open ? '▾' : '▸',
  ]);
  cell.prepend(button);
  return cell;
}

/** `helpings` is how many times the reader has asked for more. */
export function tableOf(view: View, helpings: number, redraw: () => void): { table: HTMLElement; isWhole: boolean } {
  const { down, across } = view;
  const { measures } = view.data;
  const [allRows, allColumns] = [down.shown, across.shown];
  const columns = allColumns.slice(0, COLUMNS_AT_A_TIME * helpings);
  const rows = allRows.slice(
    0,
    Math.ceil(CELLS_AT_A_TIME / Math.min(COLUMNS_AT_A_TIME, columns.length) / measures.length) * helpings,
  );
  const labels = columns.map((column) =>
    Object.assign(heading(across, column, 'col', redraw), { colSpan: measures.length }),
  );
  const titles = columns.flatMap(() => measures.map(({ title }) => element('th', { scope: 'col' }, [title])));
  const bands = across.data.name ? (measures.length > 1 ? [labels, titles] : [labels]) : [titles];
  const head = bands.map((band, index) => {
    return element('tr', {}, [
      element('th', { className: 'corner' }, [index === bands.length - 1 ? down.data.name : '']),
      ...band,
    ]);
  });
  const body = rows.map((row) => {
    const cells = columns.flatMap((column) =>
      measures.map((measure) => {
        const kinds = [
          view.cell(measure, row, column) === null && 'na',
          !measure.format && 'text',
          across.isParent(column) && 'total',
        ];
        return element('td', { className: kinds.filter(Boolean).join(' ') }, [view.text(measure, row, column)]);
      }),
    );
    const onclick = (): void => {
      // A drag that selects figures to copy is not a choice of row.
      if (getSelection()?.isCollapsed === false) return;
      down.at = row;
      redraw();
    };
    const className = [down.isParent(row) && 'total', row === down.at && across.data.name && 'charted']
      .filter(Boolean)
      .join(' ');
    return element('tr', { className, onclick }, [heading(down, row, 'row', redraw), ...cells]);
  });
  const table = element('table', {}, [element('thead', {}, head), element('tbody', {}, body)]);
  return { table, isWhole: rows.length === allRows.length && columns.length === allColumns.length };
}
