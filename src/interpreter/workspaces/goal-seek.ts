import { Space } from '../../cube/space.ts';
import { type Cell, DECIMAL, fromUnits, isNA, largestOf, NA, powerOfTen, SHORTDECIMAL } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { acceptClauses } from '../../language/clauses.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { seekGoal, type Try } from '../../planning/goal-seek.ts';
import { toDecimal } from '../expression/convert.ts';
import type { Expr } from '../expression/expr.ts';
import { isUsersError } from '../failure.ts';
import { runProgram } from '../programs/calls.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';

interface Request {
  readonly result: Syntax;
  /** As typed. */
  readonly resultText: string;
  readonly goal: Syntax;
  readonly input: Syntax;
  readonly program?: Name;
  readonly tolerance?: Syntax;
}

const plain = (number: number): string => String(Number(number.toPrecision(12)));

/** What runs `work` at the one cell that an expression stands for now, whatever becomes of the status. */
function pin(session: Session, { dimensions }: Expr, place: Syntax): <Result>(work: () => Result) => Result {
  const open = dimensions.find(({ status }) => status.length !== 1);
  if (open) {
    throw new DmlError(`GOALSEEK needs a single cell, but ${open.name} has ${open.status.length} values in status`, {
      place,
      fix: `Name one, as in sales(${open.name.toLowerCase()} 'value'), or LIMIT ${open.name} to one.`,
    });
  }
  const space = Space.of(dimensions);
  return <Result>(work: () => Result) => {
    let result: Result | undefined;
    space.forEach(session.machine.pool, () => {
      result = session.afresh(work);
    });
    return result as Result;
  };
}

function numberAt(session: Session, syntax: Syntax, what: string): number {
  const value = session.binder.decimal(syntax).read();
  if (isNA(value)) throw new DmlError(`${what} cannot be NA`, { place: syntax });
  return value as number;
}

function seek(session: Session, request: Request): void {
  const { binder, journal } = session;
  const [input, typedResult] = [binder.bind(request.input), binder.number(request.result)];
  const { type, target } = input;
  if (!target?.variable || type.kind !== 'number') {
    throw new DmlError('CHANGING needs a cell of a numeric variable', { place: request.input });
  }
  if (request.program) binder.object(request.program, 'program');
  const result = toDecimal(typedResult);
  const [atInput, atResult] = [pin(session, input, request.input), pin(session, result, request.result)];
  const goal = numberAt(session, request.goal, 'the goal');
  const tolerance = request.tolerance && Math.abs(numberAt(session, request.tolerance, 'WITHIN'));
  const [name, before] = atInput((): [string, Cell] => [target.name(), input.read()]);

  const resultAt = (units: number): number => {
    atInput(() => target.store(units));
    if (request.program) runProgram(session, request.program);
    return atResult(result.read) as number;
  };
  let failure: unknown;
  const results = new Set<number>();
  const miss = (units: number): number => {
    session.machine.pool.poll();
    try {
      const value = session.silently(() => journal.tentatively(() => resultAt(units)));
      if (!isNA(value)) results.add(value);
      return value - goal;
    } catch (error) {
      if (!isUsersError(error)) throw error;
      failure ??= error;
      return NA;
    }
  };
  const isExact = type.scale !== undefined;
  const { solution, nearest } = seekGoal({
    start: (before as number) || 0,
    one: Math.max(1, powerOfTen(type.scale ?? 0)),
    limit: largestOf(type),
    fit: isExact ? Math.round : type === SHORTDECIMAL ? Math.fround : Number,
    noise:
      isExact && typedResult.type !== SHORTDECIMAL
        ? 1e-12
        : typedResult.type === DECIMAL && type === DECIMAL
          ? 1e-9
          : 3e-7,
    ...{ miss, size: Math.abs(goal), tolerance },
  });

  const shown = (units: Cell): string => (isNA(units) ? 'NA' : plain(fromUnits(units as number, type)));
  if (!solution) {
    if (results.size === 0 && failure) throw failure;
    const gives = (tried: Try): string => `${shown(tried.input)} gives ${plain(tried.miss + goal)}`;
    const fix =
      results.size <= 1
        ? `It is ${results.size ? plain([...results][0]) : 'NA'} whatever ${name} holds. If it must be recomputed, name a program that does so with USING.`
        : `The nearest: ${nearest.map(gives).join(', and ')}. WITHIN n accepts a miss of up to n.`;
    throw new DmlError(
      `no solution: GOALSEEK found no value of ${name} that brings ${request.resultText} to ${plain(goal)}`,
      {
        fix,
        errorName: 'NOSOLUTION',
      },
    );
  }
  const reached = resultAt(solution.input);
  if (!(Math.abs(reached - goal) <= Math.abs(solution.miss) + 1e-9 * Math.abs(goal))) {
    throw new DmlError(
      `no solution: the same value of ${name} gave ${plain(solution.miss + goal)}, and then ${plain(reached)}`,
    );
  }
  session.notice(
    `${name} went from ${shown(before)} to ${shown(solution.input)}, and ${request.resultText} is ${plain(reached)}.`,
  );
}

export const GOALSEEK: Command = {
  name: 'GOALSEEK',
  signature: 'GOALSEEK cell TO number CHANGING cell [USING program] [WITHIN tolerance]',
  help: 'Finds the value of the CHANGING cell that brings the first cell, or any expression, to the number, and stores it. The program runs after each try; every try is undone, and prints nothing. With no solution it is an error that gives the nearest values, and nothing changes. WITHIN accepts a near miss, as a cell of whole cents may need.',
  example: 'DEFINE price VARIABLE DECIMAL\nGOALSEEK price * 120 - 900 TO 0 CHANGING price',
  extension: true,
  parse(cursor) {
    const { mark } = cursor;
    const result = cursor.expression();
    const resultText = cursor.textSince(mark);
    cursor.expect('TO');
    const goal = cursor.expression();
    cursor.expect('CHANGING');
    const input = cursor.expression();
    const { USING: program, WITHIN: tolerance } = acceptClauses(cursor, {
      USING: () => cursor.name('a program'),
      WITHIN: () => cursor.expression(),
    });
    const request: Request = { result, resultText, goal, input, program, tolerance };
    return (session) => seek(session, request);
  },
};
