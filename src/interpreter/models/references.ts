// What an equation reads and writes, and how a function or a qualifier around a reference moves it.

import type { Dimension } from '../../cube/dimension.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import type { Variable } from '../../cube/variable.ts';
import type { Item, Syntax } from '../../language/syntax.ts';
import type { Direction } from '../../planning/model-order.ts';
import { contains, type Expr, forEachPart } from '../expression/expr.ts';

/** A value of one of the model's dimensions, which stands for the solution variable at that value. */
export interface Line {
  readonly dimension: Dimension;
  readonly slot: number;
}

export interface Move {
  readonly dimension: Dimension;
  /** As the dependency report words it. */
  readonly kind: 'LAG' | 'LEAD' | 'BOTH' | 'VARIABLE' | 'QDR';
  readonly direction: Direction;
  /** The one value that is read, where that is known. */
  readonly slot?: number;
  /** It counts through the status, in that order. */
  readonly inStatus?: boolean;
}

export interface Reference {
  readonly variable: Variable;
  readonly line?: Line;
  /** Outermost first. */
  readonly moves: readonly Move[];
  /** Read inside a formula, so at cells that are not known. */
  readonly hidden?: boolean;
}

/** An expression that was bound directly inside a call. */
export interface Operand {
  readonly syntax: Syntax;
  readonly expr: Expr;
}

/** What the binder met between a call's parentheses. */
export interface CallTrace {
  readonly name: string;
  readonly items: readonly Item[];
  readonly operands: readonly Operand[];
  readonly dimensions: readonly Dimension[];
}

export function moved(reference: Reference, moves: readonly Move[]): Reference {
  const { variable, line } = reference;
  const own = moves.filter(({ dimension }) => dimension !== line?.dimension && variable.dimensions.includes(dimension));
  return own.length > 0 ? { ...reference, moves: [...own, ...reference.moves] } : reference;
}

/** The values to which a reference is fixed. */
export function pinsOf({ line, moves }: Reference): Map<Dimension, number> {
  const innermost = new Map(moves.map(({ dimension, slot }) => [dimension, slot]));
  if (line) innermost.set(line.dimension, line.slot);
  return new Map([...innermost].filter((pin): pin is [Dimension, number] => pin[1] !== undefined));
}

export function shiftsOf({ moves }: Reference): Map<Dimension, Direction> {
  const shifts = new Map<Dimension, Direction>();
  for (const { dimension, direction } of moves) {
    shifts.set(dimension, (shifts.get(dimension) ?? direction) === direction ? direction : 'both');
  }
  return shifts;
}

const STEP_DIRECTIONS = new Map<string, Direction>([
  ['-', 'back'],
  ['+', 'ahead'],
]);

/** `dimension - 1` and `dimension + 1` step as LAG and LEAD do. */
export function qualifierMove(dimension: Dimension, syntax: Syntax, slot: number | undefined): Move {
  const { operator = '', operands = [] } = syntax.kind === 'operation' ? syntax : {};
  const [from, by] = operands;
  const steps =
    from?.kind === 'name' && from.value === dimension.name && by?.kind === 'number' && Number(by.value) >= 1;
  const direction = (steps && STEP_DIRECTIONS.get(operator)) || 'both';
  return { dimension, kind: 'QDR', direction, slot };
}

/** The sign of a count of periods, or NaN if only running the model will tell. */
function signOf({ syntax, expr }: Operand): number {
  if (expr.constant) return Math.sign(Math.round(Number(expr.read()) / 10 ** (expr.type.scale ?? 0)));
  return syntax.kind === 'call' && syntax.name.value === 'ABS' ? 1 : Number.NaN;
}

/** For a function that reads along time: the signs of the offsets at which it reads. */
function offsetSigns({ name, operands }: CallTrace): number[] | undefined {
  if (name === 'LAG') return [-signOf(operands[1])];
  if (name === 'LEAD') return [signOf(operands[1])];
  if (name.startsWith('LAG')) return [0, -signOf(operands[1])];
  if (/^CUMSUM$|^DEPR|SCHED$/.test(name)) return [-1, 0];
  if (!name.startsWith('MOVING')) return undefined;
  const [start, stop] = [signOf(operands[1]), signOf(operands[2])];
  return start * stop < 0 ? [start, 0, stop] : [start, stop];
}

/** Each way in which a built-in function reads its operands. An empty list is the cell's own place. */
export function readingsOf(call: CallTrace, result: Expr): Move[][] {
  const [first] = call.operands;
  const signs = offsetSigns(call);
  const along = signs && (call.dimensions[0] ?? first.expr.dimensions.find((one) => one instanceof TimeDimension));
  if (signs && along) {
    const inStatus = call.items.some((item) => item.kind === 'name' && ['STATUS', 'INSTAT'].includes(item.value));
    return [...new Set(signs)].map((sign): Move[] => {
      if (Number.isNaN(sign)) return [{ dimension: along, kind: 'VARIABLE', direction: 'both' }];
      if (sign === 0) return [];
      return [{ dimension: along, kind: sign < 0 ? 'LAG' : 'LEAD', direction: sign < 0 ? 'back' : 'ahead', inStatus }];
    });
  }
  const inner = new Set<unknown>([undefined]);
  for (const { expr } of call.operands) forEachPart(expr, (part) => inner.add(part.prepare));
  if (!contains(result, (part) => !inner.has(part.prepare))) return [[]];
  // It works over many cells: along the dimensions that it drops, or else along any.
  const all = [...new Set(call.operands.flatMap(({ expr }) => expr.dimensions))];
  const dropped = all.filter((dimension) => !result.dimensions.includes(dimension));
  return [(dropped.length > 0 ? dropped : all).map((dimension) => ({ dimension, kind: 'BOTH', direction: 'both' }))];
}
