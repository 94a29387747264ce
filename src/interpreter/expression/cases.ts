import { type Cell, NA, NA_TYPE } from '../../cube/types.ts';
import type { Place } from '../../errors/place.ts';
import { operators } from '../../kernels/operators.ts';
import type { Session } from '../session.ts';
import { apply, constant, contains, derived, type Expr } from './expr.ts';
import { compare, unify } from './operations.ts';

/** An expression that uses `subject` several times, and reads it once for each cell where that could be told. */
export function withSubject(subject: Expr, use: (subject: Expr) => Expr): Expr {
  if (!contains(subject, (part) => part.volatile)) return use(subject);
  let held: Cell = NA;
  const inner = use({ ...derived(subject.type, [], () => held), volatile: true });
  return derived(inner.type, [subject, inner], () => {
    held = subject.read();
    return inner.read();
  });
}

export type Case = readonly [match: Expr, result: Expr];

/** The result of the first case that equals the subject. NA matches NA. Later cases are not evaluated. */
export function firstMatch(
  session: Session,
  subject: Expr,
  cases: readonly Case[],
  otherwise: Expr | undefined,
  place: Place,
): Expr {
  const results = unify(session, [...cases.map(([, result]) => result), otherwise ?? constant(NA_TYPE, NA)], place);
  return withSubject(subject, (value) =>
    cases.reduceRight((rest, [match], index) => {
      return apply(operators.choose, rest.type, compare(session, 'EQ', value, match, place), results[index], rest);
    }, results[cases.length]),
  );
}
