// What the name of a variable, a dimension or an option is in an expression, and how a qualifier changes it.

import { Composite } from '../../cube/composite.ts';
import { cellName, type Dimension, unionOf } from '../../cube/dimension.ts';
import { DATE_FORMAT_PROPERTY } from '../../cube/named.ts';
import { straightList } from '../../cube/slot-lists.ts';
import { type Cell, DATETIME, type DataType, isNA, NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { generate, wantsOwnCode } from '../../kernels/generate.ts';
import type { Option } from '../records.ts';
import type { Session } from '../session.ts';
import { dimensionsOf, type Expr, type Target } from './expr.ts';
import type { Coordinate, Fusion } from './fusion.ts';
import { qualifiedSupport } from './qualified-support.ts';

export function variableExpr(variable: Variable): Expr {
  const { dimensions } = variable;
  const model = variable.type === DATETIME && variable.properties.get(DATE_FORMAT_PROPERTY);
  const type = model ? { ...DATETIME, dateModel: String(model.value) } : variable.type;
  const members = type.dimension?.members;
  const target: Target = {
    variable,
    store: (value) => variable.store(value),
    name: () => cellName(variable.name, dimensions),
    locate: (loop) => loop.locate(variable),
  };
  const support = variable.axes.find((axis) => axis instanceof Composite);
  // A relation's cell may hold a value that has since been deleted.
  const read: Expr['read'] = members
    ? () => {
        const slot = variable.read() as number;
        return members.positionOf(slot) < 0 ? NA : slot;
      }
    : () => variable.read();
  const fuse: Expr['fuse'] = (loop) =>
    members?.order.length === members?.keys.length ? loop.read(variable) : undefined;
  return { type, dimensions, parts: [], variable, target, support, pure: true, safe: true, read, fuse };
}

/** The dimension's current value. */
export function dimensionExpr(dimension: Dimension): Expr {
  return {
    type: dimension.type,
    dimensions: [dimension],
    parts: [],
    pure: true,
    safe: true,
    isCurrent: true,
    read: () => (dimension.current < 0 ? NA : dimension.current),
    fuse: (loop) => bySlot(loop, dimension, (slot) => slot),
  };
}

/** The text for a number that depends only on where a dimension stands. */
export function bySlot(loop: Fusion, dimension: Dimension, numberAt: (slot: number) => number): string {
  const { axis, slots } = loop.coordinateOf(dimension);
  const numbers = new Float64Array(slots.length);
  for (let step = 0; step < slots.length; step++) numbers[step] = slots[step] < 0 ? NA : numberAt(slots[step]);
  return loop.operand(numbers, [{ axis, slots: straightList(slots.length), stride: 1 }]);
}

/** A value that depends only on where one dimension stands. */
export function perSlot(type: DataType, dimension: Dimension, valueAt: (slot: number) => number): Expr {
  const read = (): number => (dimension.current < 0 ? NA : valueAt(dimension.current));
  return { type, dimensions: [dimension], parts: [], read, fuse: (loop) => bySlot(loop, dimension, valueAt) };
}

export function optionExpr(session: Session, option: Option): Expr {
  const store = (given: Cell): void => {
    const value = isNA(given) ? (option.whenNA ?? given) : given;
    if (option.compute && !option.assign) throw new DmlError(`${option.name} cannot be set`);
    if (isNA(value)) throw new DmlError(`${option.name} cannot be NA`);
    session.setOption(option, option.accept?.(value, session) ?? value);
  };
  const target = { store, name: () => option.name };
  return { type: option.type, dimensions: [], parts: [], read: () => session.option(option), target };
}

/** A dimension, and the member-typed expression that gives the value to use for it. */
export type Qualifier = readonly [Dimension, Expr];

/** Makes `work` run with the dimensions at their qualifiers' values. `otherwise` runs instead if one of those is NA. */
type Mover = <Work extends (value: Cell) => unknown>(
  work: Work,
  otherwise: (missing: Dimension) => ReturnType<Work>,
) => Work;
type MoverMaker = (dimensions: readonly Dimension[], reads: readonly (() => Cell)[]) => Mover;

/** By the number of qualifiers. */
const moverMakers = new Map<number, MoverMaker>();

// The code is generated so that it needs no list. All qualifiers are read before any dimension moves: v(a b, b a) swaps.
function mover(qualifiers: readonly Qualifier[]): Mover {
  let make = wantsOwnCode() ? undefined : moverMakers.get(qualifiers.length);
  if (!make) {
    const each = (text: (n: number) => string): string => qualifiers.map((_, n) => text(n)).join(' ');
    const body = `return ([${each((n) => `d${n},`)}], [${each((n) => `read${n},`)}]) => (work, otherwise) => (value) => {
      ${each((n) => `const slot${n} = read${n}(); if (slot${n} !== slot${n}) return otherwise(d${n});`)}
      ${each((n) => `const held${n} = d${n}.current; d${n}.current = slot${n} | 0;`)}
      try { return work(value); } finally { ${each((n) => `d${n}.current = held${n};`)} }
    };`;
    make = generate<MoverMaker>({}, body, wantsOwnCode());
    if (!wantsOwnCode()) moverMakers.set(qualifiers.length, make);
  }
  return make(
    qualifiers.map(([dimension]) => dimension),
    qualifiers.map(([, member]) => member.read),
  );
}

/** `inner` with some dimensions at other values. It is NA where a qualifier is. */
export function qualify(inner: Expr, qualifiers: readonly Qualifier[]): Expr {
  const moved = qualifiers.map(([dimension]) => dimension);
  const members = qualifiers.map(([, member]) => member);

  const there = mover(qualifiers);

  function inLoop<Result>(loop: Fusion, work: (moves: Coordinate[]) => Result): Result | undefined {
    const moves = new Map<Dimension, Coordinate>();
    for (const [dimension, member] of qualifiers) {
      const coordinate = loop.coordinateFrom(member);
      if (!coordinate) return undefined;
      moves.set(dimension, coordinate);
    }
    return loop.moved(moves, () => work([...moves.values()]));
  }

  const stored = inner.target;
  const target: Target | undefined = stored && {
    variable: stored.variable,
    store: there(stored.store, refuseNA),
    name: () => there(stored.name, stored.name)(),
    // A qualifier that moves with the loop could send two steps to one cell.
    locate: (loop) =>
      members.some(({ dimensions }) => dimensions.length > 0) ? undefined : inLoop(loop, () => stored.locate?.(loop)),
  };
  const free = inner.dimensions.filter((dimension) => !moved.includes(dimension));
  const dimensions = unionOf(free, dimensionsOf(members));
  return {
    type: inner.type,
    dimensions,
    parts: [inner, ...members],
    pure: true,
    safe: inner.safe && members.every(({ safe }) => safe),
    read: there(inner.read, giveNA),
    fuse: (loop) =>
      inLoop(loop, (moves) => {
        const text = loop.text(inner);
        return text && loop.masked(text, moves);
      }),
    support: qualifiedSupport(inner, qualifiers, dimensions),
    qualifiers,
    target,
  };
}

function giveNA(): Cell {
  return NA;
}

function refuseNA(dimension: Dimension): never {
  throw new DmlError(`there is no cell to store into: the qualifier for ${dimension.name} is NA`);
}
