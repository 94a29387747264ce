import { type Cell, NA } from '../../cube/types.ts';

/** What a function that reports a fact may find. Undefined stands for a fact that does not apply. */
export type Answer = Cell | boolean | readonly string[] | undefined;

/** A list is a text of several lines, and NA if it is empty. */
export function asLines(items: readonly Cell[]): Cell {
  return items.length > 0 ? items.join('\n') : NA;
}

export function answerCell(answer: Answer): Cell {
  if (typeof answer === 'object') return asLines(answer);
  return typeof answer === 'boolean' ? Number(answer) : (answer ?? NA);
}
