// What FORECAST and REGRESS share: the latest result, INFO on it, and the layout of its report.

import { BOOLEAN, type Cell, type DataType, DECIMAL, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { printable } from '../../errors/printable.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Arguments } from '../expression/arguments.ts';
import { display } from '../expression/display.ts';
import { derived, type Expr } from '../expression/expr.ts';
import { titleOf } from '../report/labels.ts';
import type { Session } from '../session.ts';

/** An expression with the text by which reports name it. */
export interface Term {
  readonly syntax: Syntax;
  readonly text: string;
}

export function parseTerm(cursor: Cursor): Term {
  const { mark } = cursor;
  const syntax = cursor.expression();
  return { syntax, text: titleOf(cursor.textSince(mark)) };
}

/** A choice of INFO. One that gives a list takes an index. */
export type Choice<Result> =
  | { readonly type: DataType; one(result: Result): Cell | undefined }
  | { readonly type: DataType; list(result: Result): ArrayLike<Cell> | undefined };

/** The result of the latest statement of one kind. */
export class Latest<Result> {
  result: Result | undefined;

  constructor(
    private readonly session: Session,
    private readonly command: string,
  ) {}

  set(result: Result | undefined): void {
    this.session.journal.set(this as Latest<Result>, 'result', result);
  }

  get(): Result {
    if (this.result) return this.result;
    throw new DmlError(`there are no results of ${this.command} yet`, {
      fix: `INFO(${this.command} AVAILABLE) tells whether there are.`,
    });
  }

  /** Reads `choice [index]`. It is NA where the choice does not apply, or the index is out of range. */
  info(args: Arguments, choices: Readonly<Record<string, Choice<Result>>>): Expr {
    const choice = choices[args.cursor.expect('AVAILABLE', ...Object.keys(choices))];
    if (!choice) return derived(BOOLEAN, [], () => Number(this.result !== undefined));
    if ('one' in choice) return derived(choice.type, [], () => choice.one(this.get()) ?? NA);
    const index = args.decimal();
    return derived(choice.type, [index], () => choice.list(this.get())?.[Math.trunc(index.read() as number) - 1] ?? NA);
  }
}

/** A coefficient as a formula shows it. */
export function coefficientText(value: number): string {
  return String(Number(value.toPrecision(15)));
}

/** `a + b * X - c * Y`. A term with an empty name is a constant. */
export function linearFormula(coefficients: readonly number[], names: readonly string[]): string {
  const terms = coefficients.map((value, index) => {
    const number =
      index === 0 ? coefficientText(value) : `${value < 0 ? '-' : '+'} ${coefficientText(Math.abs(value))}`;
    const name = /^[\w.]*$/.test(names[index]) ? names[index] : `(${names[index]})`;
    return name ? `${number} * ${name}` : number;
  });
  return terms.join(' ');
}

export function figure(session: Session, value: number): string {
  return display(session, value, DECIMAL);
}

/** Prints a label and then figures, each column as wide as its rule. */
export function printColumns(session: Session, widths: readonly number[], rows: readonly (readonly string[])[]): void {
  const [heading, ...body] = rows;
  for (const row of [heading, widths.map((width) => '-'.repeat(width)), ...body]) {
    const cells = row.map((text, column) =>
      column === 0 ? printable(text).padEnd(widths[0]) : text.padStart(widths[column]),
    );
    session.print(cells.join('    ').trimEnd());
  }
}
