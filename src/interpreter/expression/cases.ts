import { type Cell, NA, NA_TYPE } from '../../cube/types.ts';
import type { Place } from '../../errors/place.ts';
import { operators } from '../../kernels/operators.ts';
import type { Session } from '../session.ts';
import { apply, constant, contains, derived, type Expr, volatile } from './expr.ts';
import { compare, unifyBranches } from './operations.ts';

/** An expression that uses `subject` several times, and reads it once for each cell where that could be told. */
export function withSubject(subject: Expr, use: (subject: Expr) => Expr): Expr {
  if (!contains(subject, (part) => part.volatile)) return use(subject);
  let held: Cell = NA;
  const inner = use(volatile(subject.type, [], () => held));
  return derived(inner.type, [subject, inner], () => {
    held = subject.read();
    return inner.read();
  });
}

/**
 * `choices` are each match with its result, and then any default. Gives the result of the first match that equals the
 * subject, without evaluating later ones. NA matches NA.
 */
export function firstMatch(session: Session, subject: Expr, choices: readonly Expr[], place: Place): Expr {
  const otherwise = choices.length % 2 === 1 ? choices[choices.length - 1] : constant(NA_TYPE, NA);
  const results = unifyBranches(session, [...choices.filter((_, index) => index % 2 === 1), otherwise], place);
  return withSubject(subject, (value) =>
    results.reduceRight((rest, result, index) => {
      return apply(operators.choose, rest.type, compare(session, 'EQ', value, choices[2 * index], place), result, rest);
    }),
  );
}
