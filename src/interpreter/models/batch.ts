// Runs successive equations over the same cells as one cascade, rather than as one pass over memory each.

import type { Dimension } from '../../cube/dimension.ts';
import type { Region } from '../../cube/layout.ts';
import { type Coverage, inStatus, Space } from '../../cube/space.ts';
import type { Variable } from '../../cube/variable.ts';
import { runCascade, type Stage, type Store } from '../../kernels/cascade.ts';
import { sameLanes } from '../../kernels/lanes.ts';
import { type Direction, type Element, equationsIn } from '../../planning/model-order.ts';
import { locateAll } from '../assignment.ts';
import { contains, type Target } from '../expression/expr.ts';
import { FUSED_CELLS, Fusion } from '../expression/fusion.ts';
import { faultError } from '../failure.ts';
import { checkConfined, type Equation } from './compile.ts';
import { onLine, type Solver } from './solver.ts';

/** A longer loop body is not optimised. */
const LONGEST_STAGE = 60;

/** The elements that a cascade could take, and the one way in which they read each other's other cells. */
interface Batch {
  readonly stages: number[][];
  along?: readonly [Dimension, Direction];
}

function isAscending({ status, members }: Dimension): boolean {
  return (
    status === members.order ||
    status.every((slot, step) => step === 0 || members.positionOf(slot) > members.positionOf(status[step - 1]))
  );
}

function planBatch({ model }: Solver, elements: readonly Element[], from: number): Batch {
  const { equations, dependences } = model;
  const first = equations[equationsIn(elements[from])[0]];
  const { dimensions } = first.destination;
  const batch: Batch = { stages: [] };
  const members = new Set<number>();
  let along: Batch['along'];

  function joins(index: number): boolean {
    const { destination, value, across } = equations[index];
    const own = destination.dimensions;
    if (across !== first.across || own.length !== dimensions.length || own.some((one) => !dimensions.includes(one)))
      return false;
    const inside = (dependences.get(index) ?? []).filter(({ on }) => members.has(on));
    // A summary is computed before the loop, so it would not see what the batch stores.
    if (inside.length > 0 && contains(value, (part) => part.prepare)) return false;
    if (equations[index].sources.some(({ hidden }) => hidden)) return false;
    const shifts = inside.flatMap((edge) => [...edge.shifts]).filter(([dimension]) => dimensions.includes(dimension));
    if (!along && shifts.length > 0 && isAscending(shifts[0][0])) [along] = shifts;
    return shifts.every(
      ([dimension, direction]) => dimension === along?.[0] && direction === along[1] && direction !== 'both',
    );
  }

  for (let at = from; at < elements.length; at++) {
    const element = elements[at];
    const stage = equationsIn(element);
    const isFlat =
      typeof element === 'number' ||
      (element.kind.startsWith('STEP') &&
        dimensions.includes(element.dimensions[0]) &&
        element.elements.every((inner) => typeof inner === 'number'));
    for (const index of stage) members.add(index);
    if (!isFlat || stage.length > LONGEST_STAGE || !stage.every(joins)) break;
    batch.stages.push(stage);
    batch.along = along;
  }
  return batch;
}

/** An equation as a store, and the cells that it writes. */
interface Prepared {
  readonly store: Store;
  readonly variable: Variable;
  readonly region: Region;
}

function prepare(
  solver: Solver,
  equation: Equation,
  space: Space,
  written: ReadonlySet<Variable>,
): Prepared | undefined {
  return onLine(solver, equation, () => {
    checkConfined(solver.session, equation, space);
    const loop = new Fusion(solver.session, space);
    const location = locateAll(equation.destination.target as Target, loop);
    if (!location) return undefined;
    loop.written = location;
    loop.alsoWritten = written;
    const text = loop.text(equation.value);
    const { variable } = location;
    const region = loop.regionOf(location);
    return text === undefined
      ? undefined
      : { store: loop.store(text, variable.cells as Float64Array, region), variable, region };
  });
}

/** Regions that differ only in where they start become one, so that the journal copies them in one pass. */
function merged(regions: readonly Region[]): readonly Region[] {
  const [{ layout, sizes, lanes }] = regions;
  if (!regions.every((region) => sameLanes(region.lanes, lanes))) return regions;
  const starts = Int32Array.from(new Set(regions.map(({ base }) => base))).sort();
  const axis = lanes[0] === 1 ? lanes.length : 0;
  const lane = starts.map((start) => start - starts[0]);
  return [
    { layout, base: starts[0], sizes: sizes.toSpliced(axis, 0, starts.length), lanes: lanes.toSpliced(axis, 0, lane) },
  ];
}

function runStages(solver: Solver, { stages, along }: Batch, space: Space): number {
  const { equations } = solver.model;
  const written = new Set<Variable>();
  const ready: Prepared[][] = [];
  for (const stage of stages) {
    for (const index of stage) written.add(equations[index].target.variable);
    // A variable gets its array from its first store, which therefore runs by itself.
    if (stage.some((index) => !(equations[index].target.variable.cells instanceof Float64Array))) break;
    const prepared = stage.map((index) => prepare(solver, equations[index], space, written));
    if (!prepared.every((one) => one !== undefined)) break;
    ready.push(prepared);
  }
  if (ready.length === 0) return 0;
  const regions = new Map<Variable, Region[]>();
  for (const { variable, region } of ready.flat()) {
    const own = regions.get(variable) ?? [];
    own.push(region);
    regions.set(variable, own);
  }
  for (const [variable, own] of regions) for (const region of merged(own)) variable.open(region);
  const stores = ready.map((stage): Stage => stage.map(({ store }) => store));
  const axis = space.courses.findIndex(({ dimensions }) => along && dimensions.includes(along[0]));
  const fault = runCascade(solver.session.machine.pool, space.sizes, stores, axis);
  if (!fault) return ready.length;
  const { variable } = ready.flat()[fault.store];
  const place = equations[stages.flat()[fault.store]].syntax;
  throw Object.assign(faultError(fault, variable.cellName(fault.offset), variable.type), { place });
}

/** Solves as many elements from `from` on as can share a cascade, and returns how many that was. */
export function solveBatch(solver: Solver, elements: readonly Element[], from: number): number {
  const { session, model } = solver;
  const { destination, across } = model.equations[equationsIn(elements[from])[0]];
  const spaceOf = (cover: Coverage): Space => Space.of(destination.dimensions, cover, across ? [across] : []);
  const { variable } = destination.target as Target;
  // Without a composite to keep to, a sparse target is best left to the assignment, which follows the data.
  if (!across && variable?.axes.some(({ kind }) => kind === 'composite')) return 0;
  model.combinations.refresh();
  if (spaceOf(inStatus).size < FUSED_CELLS) return 0;
  const batch = planBatch(solver, elements, from);
  const backward = batch.along?.[1] === 'ahead' ? batch.along[0] : undefined;
  const space = spaceOf((dimension) => (dimension === backward ? dimension.status.toReversed() : dimension.status));
  return session.afresh(() => runStages(solver, batch, space));
}
