import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Title,
  Tooltip,
} from 'chart.js';
import type { View } from './view.ts';

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Title,
  Tooltip,
);

const COLOURS = ['#2563eb', '#ea580c', '#059669', '#9333ea', '#ca8a04', '#0891b2'];
const MOST_POINTS = 500;

/** The chosen row across the columns, or else the rows. An open total is left out: its parts stand for it. */
export function drawChart(canvas: HTMLCanvasElement, view: View): void {
  const { down, across } = view;
  const along = across.data.name ? across : down;
  const parts = along.shown.filter((index) => !(along.isParent(index) && along.open[index]));
  const points = parts.slice(0, MOST_POINTS);
  const placeOf = (index: number): [number, number] => (along === across ? [down.at, index] : [index, 0]);
  const measures = view.data.measures.filter(({ format }) => format);
  const datasets = measures.map((measure, index) => {
    const unit = 10 ** (measure.format?.type.scale ?? 0);
    const data = points.map((point) => {
      const cell = view.cell(measure, ...placeOf(point));
      return typeof cell === 'number' ? cell / unit : null;
    });
    const colour = COLOURS[index % COLOURS.length];
    return { label: measure.title, data, backgroundColor: colour, borderColor: colour };
  });
  const names = [measures.length === 1 && measures[0].title, along === across && down.data.labels[down.at]];
  const subject = `${names.filter(Boolean).join(', ')} by ${along.data.name}`.trim();
  const text = parts.length > points.length ? `${subject}: the first ${MOST_POINTS}` : subject;
  Chart.getChart(canvas)?.destroy();
  (canvas.parentElement as HTMLElement).hidden = measures.length === 0 || !along.data.name;
  canvas.ariaLabel = `Chart: ${text}`;
  new Chart(canvas, {
    type: along.data.isTime ? 'line' : 'bar',
    data: { labels: points.map((point) => along.data.labels[point]), datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      plugins: {
        title: { display: true, text },
        legend: { display: measures.length > 1 },
        tooltip: {
          callbacks: {
            label: ({ datasetIndex, dataIndex }) => view.text(measures[datasetIndex], ...placeOf(points[dataIndex])),
          },
        },
      },
    },
  });
}
