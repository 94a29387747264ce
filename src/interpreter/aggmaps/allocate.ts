// What the ALLOCATE command does: one allocation, or one for each slice that has a path or a source cell of its own.
import type { Box } from '../../cube/box.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { Space } from '../../cube/space.ts';
import { deriving } from '../../cube/totals.ts';
import { Valueset } from '../../cube/valueset.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Name } from '../../language/syntax.ts';
import { variablesAlong } from '../expression/expr.ts';
import { dimensionExpr } from '../expression/references.ts';
import { baseValue } from '../expression/tuples.ts';
import type { Session } from '../session.ts';
import { withStatus } from '../status/with-status.ts';
import { runAllocation } from './allocation.ts';
import { type AllocateSyntax, type Path, pathsFor, planAllocation, targetOf } from './allocation-plan.ts';
import { parseAllocation } from './allocation-specification.ts';
import { SetbackLog } from './setbacks.ts';
import { mapFor, withPins } from './specification.ts';
import { noteErased, retireOthers } from './stale-totals.ts';
import { recordAllocated } from './totalling.ts';

export interface AllocateClauses extends AllocateSyntax {
  using?: Name;
  /** SOURCE: a conjoint that lists the cells to hand down. */
  changed?: Name;
}

/** `write` takes the lines of an ERRORLOG file. */
export function allocate(session: Session, syntax: AllocateClauses, write?: (line: string) => void): void {
  const target = targetOf(session, syntax);
  const map = parseAllocation(mapFor(session.binder, syntax.using, target, 'ALLOCMAP').body);
  const log = new SetbackLog(session, map, write);
  let handedDown = false;
  const run = (): void => {
    const plan = planAllocation(session, syntax, map);
    if (map.detectsChildLocks) log.detectChildLocks(plan);
    // A total that has lost its children would be weighed as a leaf, or handed down as if it were data.
    const passes = plan.passes.map(({ descent: { dimension }, hierarchy }) => ({
      dimension,
      hierarchies: hierarchy ? [hierarchy] : [],
    }));
    noteErased(session, 'ALLOCATE', target, retireOthers(target, passes));
    const sources = (own: Dimension): Variable[] =>
      passes.some(({ dimension }) => dimension === own) ? [] : variablesAlong(own, plan.source);
    if (!deriving(target, sources, () => runAllocation(session, plan, log))) return;
    handedDown = true;
    for (const { statement, hierarchy, descent } of plan.passes)
      if (hierarchy)
        recordAllocated(
          session,
          target,
          session.binder.object<Variable>(statement.name, 'relation'),
          descent.branches.parents,
        );
  };
  const inEach = (slices: readonly Box[] | undefined, work: () => void): void => {
    if (!slices) work();
    for (const slice of slices ?? []) withStatus(session, slice, work);
  };
  withPins(session, map, () =>
    inEach(syntax.changed && changedCells(session, syntax.changed, target), () =>
      inEach(slicesOf(session, pathsFor(session, map, target), target), run),
    ),
  );
  log.finish();
  if (!handedDown)
    session.notice(
      `ALLOCATE handed nothing down: no value of ${syntax.source.value} in status has a child to receive it`,
    );
}

function changedCells(session: Session, name: Name, target: Variable): Box[] {
  const conjoint = session.binder.dimension(name);
  if (!(conjoint instanceof Conjoint) || !conjoint.bases.every((base) => target.dimensions.includes(base)))
    throw new DmlError(`${conjoint.name} is not a conjoint of dimensions of ${target.name}`, { place: name });
  const bases = conjoint.bases.map((base) => [base, baseValue(conjoint, base, dimensionExpr(conjoint))] as const);
  const cells: Box[] = [];
  Space.of([conjoint]).forEach(session.machine.pool, () => {
    cells.push(new Map(bases.map(([base, { read }]) => [base, Int32Array.of(read() as number)])));
  });
  return cells;
}

/** The values for which a valueset's parentheses pick its lists: a plain valueset's, or those of a qualifier. */
function picked({ binder }: Session, { statement: { qualifiers }, object }: Path): Map<Dimension, Int32Array> {
  if (!qualifiers) return new Map();
  const inside = Cursor.inside(qualifiers);
  if (object instanceof Valueset && !inside.peek(1)) {
    const name = inside.name('a valueset');
    const { dimension, dimensions, status } = binder.object<Valueset>(name, 'valueset');
    if (dimensions.length === 0 && object.dimensions.includes(dimension)) return new Map([[dimension, status]]);
    throw new DmlError(`${name.value} is not a plain valueset of a dimension of ${object.name}`, { place: name });
  }
  return new Map(
    binder.qualifiers(inside, object).map(([dimension, { read }]) => {
      const slot = read() as number;
      if (slot >= 0) return [dimension, Int32Array.of(slot)];
      throw new DmlError(`${object.name} needs a value of ${dimension.name}, not NA`, { place: qualifiers });
    }),
  );
}

/** A valueset is followed for each value of its own dimensions, and so is a relation along those of the target. */
function slicesOf(session: Session, paths: readonly Path[], target: Variable): Box[] | undefined {
  const varying = new Map<Dimension, Int32Array>();
  for (const path of paths) {
    const { object, dimension, statement } = path;
    const chosen = picked(session, path);
    for (const own of object.dimensions) {
      const isFixed = own === dimension || chosen.has(own) || !target.dimensions.includes(own);
      if (isFixed && !(object instanceof Valueset)) continue;
      if (paths.some((other) => other.dimension === own)) {
        throw new DmlError(`${object.name} varies along ${own.name}, which the map also allocates`, {
          place: statement.name,
          fix: `Allocate along ${own.name} first, with a map of its own.`,
        });
      }
      varying.set(own, chosen.get(own) ?? varying.get(own) ?? own.status);
    }
  }
  if (varying.size === 0) return undefined;
  const [dimensions, slices] = [[...varying.keys()], [] as Box[]];
  Space.of(dimensions, (own) => varying.get(own) as Int32Array).forEach(session.machine.pool, () => {
    slices.push(new Map(dimensions.map((own) => [own, Int32Array.of(own.current)])));
  });
  return slices;
}
