import { type Dimension, unionOf } from '../../cube/dimension.ts';
import { NO_SLOTS } from '../../cube/slot-lists.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import type { Expr } from '../expression/expr.ts';
import type { Term } from './terms.ts';
import type { Naming } from './value-list.ts';

/** What something depends on: the dimensions whose current values count, and the expressions that it reads. */
export type Inputs = Pick<Expr, 'dimensions' | 'parts'>;

/** A selection with its names bound. */
export interface Choice extends Inputs {
  /**
   * Distinct slots, in order. FIRST, TOP and conditions choose among `candidates`. `list` is what is being limited,
   * where CHILDREN and its kin start.
   */
  choose(candidates: Int32Array, list: Int32Array): Int32Array;
  /** It goes by a related dimension, and finds no value there. */
  lacksSource?(): boolean;
}

/** What a selection is bound for. */
export interface Subject extends Naming {
  readonly binder: Binder;
  /** Whether a relation's further dimension counts with its current value alone, and not with its whole status. */
  standsAt(dimension: Dimension): boolean;
  /** Binds terms that select from this dimension or another. */
  select(terms: readonly Term[], dimension: Dimension, naming?: Dimension): Choice;
}

export const NO_INPUTS: Inputs = { dimensions: [], parts: [] };

/** All that the inputs depend on. An optional one may be absent. */
export function inputsOf(given: readonly (Inputs | undefined)[]): Inputs {
  const inputs = given.filter((input) => input !== undefined);
  const dimensions = unionOf(
    [],
    inputs.flatMap((input) => input.dimensions),
  );
  return { dimensions, parts: inputs.flatMap((input) => ('read' in input ? [input as Expr] : input.parts)) };
}

/** The inputs of an expression that is read at many values of one dimension. */
export function inputsAcross(expr: Expr, dimension: Dimension): Inputs {
  return { dimensions: expr.dimensions.filter((other) => other !== dimension), parts: [expr] };
}

export function statusChoice(dimension: Dimension): Choice {
  return { ...NO_INPUTS, choose: () => dimension.status };
}

export function currentChoice(dimension: Dimension): Choice {
  const choose = (): Int32Array => (dimension.current < 0 ? NO_SLOTS : Int32Array.of(dimension.current));
  return { dimensions: [dimension], parts: [], choose };
}

/** What a choice gives on a dimension that is not being limited. */
export function chosenFrom(dimension: Dimension, choice: Choice): Int32Array {
  return choice.choose(dimension.members.order, dimension.status);
}

export interface Count extends Inputs {
  value(): number;
}

/** A whole number that follows a keyword. */
export function bindCount(binder: Binder, syntax: Syntax, word: string, least = 0): Count {
  const expr = binder.decimal(syntax);
  const value = (): number => {
    const count = Math.trunc(expr.read() as number);
    if (count >= least) return count;
    const found = Number.isNaN(count) ? 'NA' : count;
    const wanted = Number.isFinite(least) ? `a number that is ${least} or more` : 'a number';
    throw new DmlError(`${word} needs ${wanted}, not ${found}`, { place: syntax });
  };
  return { ...inputsOf([expr]), value };
}
