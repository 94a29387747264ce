import { type Overview, oneLine, type Progress, shorten, widthOf } from '../index.ts';
import { paint } from './paint.ts';

const SEPARATOR = ' · ';
const BAR_WIDTH = 24;

/** The workspace, the what-if, unsaved changes, and as many limited dimensions as fit. */
export function statusLine(
  { workspace, file, writable, changed, whatIf, unsaved, limited }: Overview,
  width: number,
): string {
  const parts = [
    paint(shorten(oneLine(workspace.toLowerCase()), width >> 2) + (file && !writable ? ' (read-only)' : ''), 'hint'),
  ];
  if (whatIf) parts.push(paint(`what-if ${shorten(oneLine(whatIf), width >> 2)}`, 'held'));
  if (changed || unsaved.length > 0) parts.push(paint('unsaved', 'notice'));
  for (const [index, { name, count, size, only }] of limited.entries()) {
    const text = `${name.toLowerCase()} ${only === undefined ? `${count} of ${size}` : shorten(oneLine(only), 20)}`;
    const fits = widthOf([...parts, text].join(SEPARATOR)) + (index < limited.length - 1 ? 14 : 0) <= width;
    parts.push(paint(fits ? text : `+${limited.length - index} limited`, 'axis'));
    if (!fits) break;
  }
  return parts.join(paint(SEPARATOR, 'hint'));
}

/** A bar that fills where the whole is known, and otherwise slides to and fro. */
export function progressLine(
  progress: Progress | undefined,
  milliseconds: number,
  stopping: boolean,
  width: number,
): string {
  const size = Math.max(4, Math.min(BAR_WIDTH, width - 40));
  const fraction = progress?.fraction === undefined ? undefined : Math.max(0, Math.min(1, progress.fraction));
  const slide = Math.abs((Math.floor(milliseconds / 100) % (2 * (size - 3))) - (size - 3));
  const [before, filled] = fraction === undefined ? [slide, 3] : [0, Math.round(fraction * size)];
  const bar =
    paint('░'.repeat(before), 'hint') +
    paint('█'.repeat(filled), 'axis') +
    paint('░'.repeat(size - before - filled), 'hint');
  const done = fraction === undefined ? '' : ` ${Math.floor(fraction * 100)}%`;
  const task = shorten(oneLine(progress?.task ?? 'Working'), Math.max(8, width - size - 30));
  return `${bar}${done} ${task} ${paint(`${(milliseconds / 1000).toFixed(1)} s  ${stopping ? 'stopping' : 'Ctrl-C stops'}`, 'hint')}`;
}

/** Keys with what they do: as many as fit. */
export function keyHints(hints: readonly (readonly [key: string, action: string])[], width: number): string {
  let line = '';
  for (const [key, action] of hints) {
    const longer = `${line}${line ? '  ' : ''}${paint(key, 'key')} ${paint(action, 'hint')}`;
    if (widthOf(longer) > width) break;
    line = longer;
  }
  return line;
}
