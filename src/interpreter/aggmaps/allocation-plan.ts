// Binds an ALLOCATE statement and its map.

import type { Dimension } from '../../cube/dimension.ts';
import { type Hierarchy, hierarchyDimension, hierarchyOf } from '../../cube/hierarchy.ts';
import { sameInAnyOrder } from '../../cube/lists.ts';
import { Space } from '../../cube/space.ts';
import { type DataType, DECIMAL, isNA, NA, TEXT, typeName } from '../../cube/types.ts';
import type { Valueset } from '../../cube/valueset.ts';
import { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { roundHalfAway } from '../../kernels/arithmetic.ts';
import { SPREAD_OPERATORS, type SpreadMethod } from '../../kernels/spread.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import type { Variant } from '../../planning/aggregation.ts';
import { type Descent, descentOf, flatDescent, Lock, type Protection } from '../../planning/descent.ts';
import { rescale, toNumber } from '../expression/convert.ts';
import { compute, constant, type Expr, retype } from '../expression/expr.ts';
import type { Session } from '../session.ts';
import {
  type AllocationSpecification,
  FALLBACK_WORDS,
  type PassStatement,
  REMAINDER_WORDS,
} from './allocation-specification.ts';
import { type DenseHold, denseHold } from './hold.ts';
import { atParents, bindWeights, forCellsOf, operatorWord, variantsOf } from './operands.ts';

export interface AllocateSyntax {
  readonly source: Name;
  basis?: Name;
  target?: Name;
  targetLog?: Name;
  hold?: Syntax;
}

export interface Path {
  readonly statement: PassStatement;
  readonly object: Variable | Valueset;
  readonly dimension: Dimension;
}

export interface AllocationPass {
  readonly statement: PassStatement;
  /** Absent for a VALUESET. */
  readonly hierarchy?: Hierarchy;
  readonly protection?: Protection;
  readonly descent: Descent;
  readonly variants: readonly Variant<SpreadMethod>[];
  /** How its shares are stored. An earlier pass's ADD and WEIGHTBY go on with the shares that it handed on. */
  readonly sign: number;
  readonly weightings: readonly BoundWeighting[];
}

interface BoundWeighting {
  readonly name?: string;
  readonly weights: Expr;
  readonly adds: boolean;
}

export interface AllocationPlan {
  readonly syntax: AllocateSyntax;
  readonly map: AllocationSpecification;
  /** In the target's units, unrounded. */
  readonly source: Expr;
  readonly sourceVariable?: Variable;
  readonly basis: Expr;
  readonly basisType: DataType;
  readonly target: Variable;
  /** What a locked cell of the target keeps: its value as it is read, also if that is a total that is not stored. */
  readonly kept: Expr;
  readonly targetLog?: Variable;
  readonly hold?: Expr;
  /** The same in parts that can each be worked out for all their values, if it has such parts. */
  readonly denseHold?: DenseHold;
  readonly hasLocks: boolean;
  readonly passes: readonly AllocationPass[];
}

/** Whether a child with no basis can receive: at a deadlock too, or else apart from one. */
export function ignoresBasis({ variants }: AllocationPass, atDeadlock = true): boolean {
  return variants.some(({ method: { operator, fallback, remainder, naHandling = 'IGNORE' } }) => {
    return (
      naHandling !== 'IGNORE' ||
      [operator, atDeadlock ? fallback : undefined, remainder].some((word) => word?.startsWith('H'))
    );
  });
}

/** The map's RELATION and VALUESET statements for the dimensions of a target. */
export function pathsFor({ binder }: Session, map: AllocationSpecification, target: Variable): Path[] {
  return map.passes.flatMap((statement) => {
    const object = binder.object<Variable | Valueset>(statement.name, statement.kind);
    const dimension = object instanceof Variable ? hierarchyDimension(object) : object.dimension;
    return target.dimensions.includes(dimension) ? { statement, object, dimension } : [];
  });
}

export function targetOf({ binder }: Session, { source, target }: AllocateSyntax): Variable {
  const object = target ? binder.object(target, 'variable') : binder.object(source, 'variable', 'formula');
  if (!(object instanceof Variable))
    throw new DmlError(`${object.name} is a formula, so ALLOCATE needs a TARGET`, { place: source });
  if (object.type.kind === 'text')
    throw new DmlError(`${object.name} holds text, which cannot be allocated`, { place: target ?? source });
  return object;
}

export function planAllocation(session: Session, syntax: AllocateSyntax, map: AllocationSpecification): AllocationPlan {
  const { binder } = session;
  const target = targetOf(session, syntax);
  const cellsOf = (expr: Expr): Expr => forCellsOf(session, target, expr);
  const paths = pathsFor(session, map, target);
  // An amount that is added is new money: what a cell outside the status already holds is no part of it.
  const outOfStatus = paths.findLast(({ statement }) => statement.sign !== undefined)?.statement.sign
    ? Lock.REMOVED
    : Lock.KEEPS_AMOUNT;
  const passes: AllocationPass[] = [];
  for (const path of paths) passes.push(planPass(session, path, target, map, outOfStatus, passes.at(-1)));
  if (passes.length === 0)
    throw new DmlError(`the map has no RELATION or VALUESET for any dimension of ${target.name}`);

  const sourceObject = binder.object(syntax.source, 'variable', 'formula');
  const sourceVariable = sourceObject instanceof Variable ? sourceObject : undefined;
  const given =
    target.type.kind === 'number'
      ? rescale(binder.number(syntax.source), target.type)
      : binder.as(syntax.source, target.type);
  passes.forEach(({ descent: { dimension }, statement: { kind, name } }, index) => {
    if (passes.findIndex(({ descent }) => descent.dimension === dimension) < index) {
      throw new DmlError(`the map has two statements for ${dimension.name}`, { place: name });
    }
    if (kind === 'valueset' && given.dimensions.includes(dimension)) {
      throw new DmlError(
        `${sourceObject.name} is dimensioned by ${dimension.name}, so it cannot be spread over a valueset of it`,
        {
          place: syntax.source,
          fix: `Use a source without ${dimension.name}, or a RELATION.`,
        },
      );
    }
  });
  if (map.sourceValue !== 'CURRENT' && !sourceVariable) {
    throw new DmlError(`SOURCEVAL ${map.sourceValue} cannot change ${sourceObject.name}, which is a formula`, {
      place: syntax.source,
    });
  }

  const targetLog = syntax.targetLog && binder.object<Variable>(syntax.targetLog, 'variable');
  if (targetLog && (targetLog === target || !sameInAnyOrder(targetLog.dimensions, target.dimensions))) {
    throw new DmlError(`${targetLog.name} must be another variable with the dimensions of ${target.name}`, {
      place: syntax.targetLog,
    });
  }
  const weights = passes.reduce(
    (expr, { statement, hierarchy }) => atParents(session, expr, statement.parentAlias, hierarchy),
    binder.bind(syntax.basis ?? syntax.source),
  );
  const [basis, basisType] = [cellsOf(asWeights(weights)), weights.type.kind === 'number' ? weights.type : DECIMAL];
  const condition = (own: Syntax): Expr => cellsOf(binder.boolean(own));
  const hold = syntax.hold && condition(syntax.hold);
  const kept = binder.bind(syntax.target ?? syntax.source);
  return {
    syntax,
    map,
    kept,
    source: cellsOf(given),
    sourceVariable,
    basis,
    basisType,
    target,
    targetLog,
    hold,
    denseHold: syntax.hold && denseHold(target, syntax.hold, condition, hold),
    hasLocks: hold !== undefined || passes.some(({ descent }) => descent.locks),
    passes,
  };
}

/** Only proportions matter, so exact numbers stay in their units. A text says only whether a cell takes part. */
function asWeights(basis: Expr): Expr {
  if (basis.type.kind === 'text') return compute(DECIMAL, [basis], () => 1);
  return basis.type.dimension ? toNumber(basis) : retype(basis, DECIMAL);
}

function planPass(
  session: Session,
  { statement, object: path, dimension }: Path,
  target: Variable,
  map: AllocationSpecification,
  outOfStatus: number,
  earlier: AllocationPass | undefined,
): AllocationPass {
  const protection = statement.protection && {
    ...statement.protection,
    slots: protectedValues(session, statement.protection.values, dimension),
  };
  const hierarchy = path instanceof Variable ? chosenHierarchy(session, statement, path) : undefined;
  const descent = hierarchy
    ? descentOf(hierarchy, dimension.status, protection, outOfStatus)
    : flatDescent(dimension, (path as Valueset).status, protection);
  const { weighting } = statement;
  if (target.type.kind !== 'number' && (weighting || statement.sign || Object.keys(statement.bounds).length > 0)) {
    throw new DmlError(
      `${target.name} is ${typeName(target.type)}, so its shares cannot be added, weighted or bounded`,
      { place: statement.name },
    );
  }
  const inherited = earlier?.weightings ?? [];
  const name = weighting?.weights.kind === 'name' ? weighting.weights.value : undefined;
  const isNew = weighting && !(name && inherited.some((other) => other.name === name));
  const own = isNew && bindWeights(session, target, weighting, weighting.adds ? 0 : 1);
  return {
    statement,
    hierarchy,
    protection,
    descent,
    sign: statement.sign ?? earlier?.sign ?? 0,
    weightings: own
      ? [
          ...inherited,
          { name, adds: weighting.adds, weights: forCellsOf(session, target, own, statement.parentAlias, hierarchy) },
        ]
      : inherited,
    variants: methodsOf(session, statement, target, dimension, map),
  };
}

function protectedValues({ binder }: Session, name: Name, dimension: Dimension): Int32Array {
  const valueset = binder.object<Valueset>(name, 'valueset');
  if (valueset.dimension === dimension && valueset.dimensions.length === 0) return valueset.status;
  throw new DmlError(`${valueset.name} is not a plain valueset of ${dimension.name}`, {
    place: name,
    fix: 'To lock single cells, use ALLOCATE ... HOLD.',
  });
}

/** The relation with its other dimensions at the one value that each is given. */
function chosenHierarchy(session: Session, { name, qualifiers }: PassStatement, path: Variable): Hierarchy {
  const others = path.dimensions.filter((own) => own !== path.type.dimension);
  const given = new Map(
    qualifiers && session.binder.qualifiers(Cursor.inside(qualifiers), { name: path.name, dimensions: others }),
  );
  const space = Space.of(others, (own) => {
    const slot = given.get(own)?.read() ?? (own.status.length === 1 ? own.current : Number.NaN);
    if (!isNA(slot)) return Int32Array.of(slot as number);
    throw new DmlError(`${path.name} varies along ${own.name}, and ALLOCATE follows one path`, {
      place: name,
      fix: `Choose it: ${name.text}(${own.name} 'value').`,
    });
  });
  const results: Hierarchy[] = [];
  space.forEach(session.machine.pool, () => void results.push(hierarchyOf(path)));
  return results[0];
}

/** An operator's keyword, or the text that holds one. */
function operatorText({ binder }: Session, syntax: Syntax | undefined, words: readonly string[], what: string): Expr {
  if (syntax?.kind === 'name' && !binder.reference(syntax)) operatorWord(syntax.text, words, what, syntax);
  return syntax ? binder.text(syntax) : constant(TEXT, NA);
}

function methodsOf(
  session: Session,
  statement: PassStatement,
  target: Variable,
  dimension: Dimension,
  map: AllocationSpecification,
): Variant<SpreadMethod>[] {
  const { naHandling, bounds } = statement;
  const place = statement.operator as Syntax;
  const bound = (syntax: Syntax | undefined, none: number, rounds = false): number => {
    const limit = syntax && forCellsOf(session, target, rescale(session.binder.number(syntax), target.type));
    const varying = limit?.dimensions.find((own) => target.dimensions.includes(own) && own.status.length > 1);
    if (varying || limit?.dimensions.includes(dimension)) {
      throw new DmlError(`a bound is one number, and this one varies along ${(varying ?? dimension).name}`, {
        place: syntax,
        fix: 'Qualify it, or HOLD the cells that are at their limits.',
      });
    }
    const units = (limit?.read() ?? none) as number;
    return isNA(units) ? none : rounds && syntax && target.type.limit ? roundHalfAway(units) : units;
  };
  const texts = [
    operatorText(session, place, SPREAD_OPERATORS, 'an allocation operator or a variable'),
    operatorText(session, statement.fallback, FALLBACK_WORDS, 'an NAOPERATOR'),
    operatorText(session, statement.remainder, REMAINDER_WORDS, 'a REMOPERATOR'),
  ];
  return variantsOf(session, target, dimension, texts, map.measures).map(
    ({ only, method: [text, fallback, remainder] }) => {
      const operator = operatorWord(text, SPREAD_OPERATORS, 'an allocation operator', place);
      const common = {
        naHandling,
        fallback:
          fallback === undefined
            ? fallback
            : operatorWord(fallback, FALLBACK_WORDS, 'an NAOPERATOR', statement.fallback ?? place),
        remainder:
          remainder === undefined
            ? remainder
            : operatorWord(remainder, REMAINDER_WORDS, 'a REMOPERATOR', statement.remainder ?? place),
      };
      if (
        target.type.kind !== 'number' &&
        [operator, common.fallback].some((word) => word === 'PROPORTIONAL' || word?.endsWith('EVEN'))
      ) {
        throw new DmlError(`${target.name} is ${typeName(target.type)}, which cannot be divided`, { place });
      }
      if (naHandling && place.kind === 'text' && operator !== 'MIN' && operator !== 'MAX') {
        throw new DmlError('NAHANDLE applies only to the MIN and MAX operators', { place });
      }
      const [floor, ceiling] = [bound(bounds.FLOOR, -Infinity), bound(bounds.CEILING, Infinity)];
      if (
        (bounds.FLOOR || bounds.CEILING) &&
        statement.kind === 'relation' &&
        operator !== 'PROPORTIONAL' &&
        place.kind === 'text'
      ) {
        throw new DmlError('FLOOR and CEILING apply only to the PROPORTIONAL operator', { place });
      }
      const limits = {
        floor,
        ceiling,
        least: bound(bounds.MIN, -Infinity, true),
        most: bound(bounds.MAX, Infinity, true),
      };
      return { only, method: { ...common, operator, bounds: Object.keys(bounds).length > 0 ? limits : undefined } };
    },
  );
}
