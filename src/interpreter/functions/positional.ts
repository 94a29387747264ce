// Functions of single cells whose arguments come in a fixed order, the last ones being optional.

import { type Cell, type DataType, INTEGER, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Arguments } from '../expression/arguments.ts';
import { compute, constant, type Expr } from '../expression/expr.ts';
import { filled } from '../expression/operations.ts';
import type { DmlFunction } from '../records.ts';

/** The most that a function pads a line to. */
export const LONGEST_LINE = 32_767;

export type Parameter = (args: Arguments) => Expr;

export function typed(type: DataType): Parameter {
  return ({ binder, cursor }) => binder.as(cursor.expression(), type);
}

export const text: Parameter = typed(TEXT);
export const integer: Parameter = typed(INTEGER);

/** A whole number that is an error outside a range. */
export function bounded(what: string, least: number, most = Infinity): Parameter {
  return (args) => {
    const { place } = args.cursor;
    return compute(INTEGER, [integer(args)], (value: number) => {
      if (value >= least && value <= most) return value;
      const range = most === Infinity ? `is at least ${least}` : `runs from ${least} to ${most}`;
      throw new DmlError(`the ${what} ${range}, not ${value}`, { place });
    });
  };
}

export const start: Parameter = bounded('position', 1);
export const count: Parameter = bounded('count', 0);

/** `fallback` stands in where the arguments end, or one of the keywords comes. */
export function optional(parameter: Parameter, fallback: Cell, ...keywords: readonly string[]): Parameter {
  const absent = constant(typeof fallback === 'string' ? TEXT : INTEGER, fallback);
  return (args) => (args.more && !args.cursor.at(...keywords) ? parameter(args) : absent);
}

/** `filler` stands in for NA. */
export function naAs(parameter: Parameter, filler: Cell): Parameter {
  return (args) => {
    const value = parameter(args);
    return filled(value, constant(value.type, filler));
  };
}

/** A word that may come next, as a text; the empty text if none does. */
export function keyword(...words: readonly string[]): Parameter {
  return ({ cursor }) => constant(TEXT, cursor.accept(...words) ?? '');
}

/** How a function is written, what it does, and the arguments of an example. */
export type Description = readonly [signature: string, help: string, sample: string];

export function described([signature, help, sample]: Description, bind: DmlFunction['bind']): DmlFunction {
  const name = signature.slice(0, signature.indexOf('('));
  return { name, signature, help, example: `SHOW ${name}(${sample})`, bind };
}

/** NA in any argument gives NA. */
export function positional<Values extends Cell[]>(
  description: Description,
  type: DataType,
  parameters: readonly Parameter[],
  body: (...values: Values) => Cell,
): DmlFunction {
  return described(description, (args) =>
    compute(
      type,
      parameters.map((parameter) => parameter(args)),
      body,
    ),
  );
}
