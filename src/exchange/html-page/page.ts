// The script of an exported page. It runs in the reader's browser, and is built on its own as dist/page.js.
import { drawChart } from './chart.ts';
import type { PageData } from './data.ts';
import { choice, element } from './elements.ts';
import { tableOf } from './table.ts';
import { View } from './view.ts';

const byId = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const view = new View(JSON.parse(byId('data').textContent as string) as PageData);
let helpings = 1;

function choices(): HTMLElement[] {
  const names = view.axes.map(({ data }) => data.name);
  const edges = (['down', 'across'] as const).map((edge) =>
    choice(edge === 'down' ? 'Rows' : 'Columns', ['(none)', ...names], view.axes.indexOf(view[edge]) + 1, (index) => {
      view.place(edge, view.axes[index - 1]);
      draw();
    }),
  );
  const pages = view.pages.map((axis) => {
    const labels = axis.data.labels.map(
      (label, index) => '\u00a0\u00a0'.repeat(Math.min(axis.depths[index], 20)) + label,
    );
    return choice(axis.data.name, labels, axis.at, (index) => {
      axis.at = index;
      draw();
    });
  });
  return [...pages, ...(names.length > 1 ? edges : [])];
}

function draw(): void {
  const focused = document.activeElement?.id;
  const { table, isWhole } = tableOf(view, helpings, draw);
  const onclick = (): void => {
    helpings++;
    draw();
  };
  byId('choices').replaceChildren(...choices());
  byId('table').replaceChildren(table);
  byId('more').replaceChildren(
    isWhole ? '' : element('button', { id: 'show more', onclick }, ['This is not all: show more']),
  );
  byId('hint').hidden = !(view.across.data.name && view.down.data.name);
  drawChart(byId('chart') as HTMLCanvasElement, view);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

draw();
