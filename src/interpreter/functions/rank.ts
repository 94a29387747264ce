import type { Dimension } from '../../cube/dimension.ts';
import { rankIn } from '../../cube/slot-lists.ts';
import type { Space } from '../../cube/space.ts';
import { type Cell, DECIMAL, INTEGER, LONGINTEGER, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { failing } from '../../kernels/arithmetic.ts';
import { operators } from '../../kernels/operators.ts';
import { RANK_METHODS, type Ranking } from '../../kernels/ranking.ts';
import { Arguments } from '../expression/arguments.ts';
import { overBasis } from '../expression/basis.ts';
import { toNumber } from '../expression/convert.ts';
import { tabulate } from '../expression/evaluate.ts';
import { apply, constant, derived, type Expr, volatile } from '../expression/expr.ts';
import { Freshness } from '../expression/freshness.ts';
import { readBasis } from '../expression/groupings.ts';
import { checked } from '../expression/operations.ts';
import { dimensionExpr } from '../expression/references.ts';
import { alongRelations } from '../expression/related.ts';
import { summary } from '../expression/summary.ts';
import type { DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { bindList, type ListSource, listOf, parseList } from '../status/value-list.ts';
import { narrowed } from '../status/with-status.ts';

/** Two ranks of up to this size fit in one exact number. */
const RANK_RANGE = Math.floor(Math.sqrt(2 ** 53)) - 1;

function ranked(session: Session, expr: Expr, basis: readonly Dimension[], method: Ranking['method']): Expr {
  // A sparse series is cut out in another order than a dense one, which would show in how UNIQUE settles ties.
  const support = expr.support?.steady;
  const ordered =
    method !== 'UNIQUE' ||
    basis.length === 1 ||
    (support?.bases ?? []).every((base) => basis.includes(base)) ||
    basis.every((one) => support?.bases.includes(one));
  return overBasis(session, expr, basis, () => ({ kind: 'rank', method }), ordered ? support : undefined);
}

/** A number that ranks as `expr` does, with NA first or last. */
function placingNA(expr: Expr, isFirst: boolean): Expr {
  return apply(operators.fill, DECIMAL, expr, constant(DECIMAL, isFirst ? Number.MAX_VALUE : -Number.MAX_VALUE));
}

/** A number that orders the cells as `expr` does, and its ties as `breaker` does. */
function breakingTies(session: Session, expr: Expr, breaker: Expr, basis: readonly Dimension[]): Expr {
  const related = alongRelations(session, breaker, expr.dimensions);
  const stray = related.dimensions.find((dimension) => !expr.dimensions.includes(dimension));
  if (stray) throw new DmlError(`a tie-breaker has the dimension ${stray.name}, which the ranked expression lacks`);
  const where = apply({ text: (a, b) => `${a} === ${a} ? ${b} : NaN` }, DECIMAL, expr, placingNA(related, false));
  const [major, minor] = [expr, { ...where, support: expr.support }].map((part) =>
    ranked(session, part, basis, 'PACKED'),
  );
  const combined = {
    text: (a: string, b: string) => `0 - ${a} * ${RANK_RANGE} - (${b} > ${RANK_RANGE} ? ${failing('inexact')} : ${b})`,
    na: 'any',
  } as const;
  return checked(apply(combined, LONGINTEGER, major, minor));
}

/** The earlier a value stands in a list, the higher it ranks. */
function breakerOf(expr: Expr): Expr {
  const list = listOf(expr);
  if (!list) return toNumber(expr);
  const { dimension } = list;
  return derived(INTEGER, [dimensionExpr(dimension), expr], () => {
    const rank = rankIn(dimension, list.slots(), dimension.current);
    return rank < 0 ? NA : -rank;
  });
}

/** `ranks`, with each list as the status of its dimension while they are computed. */
function underLists(session: Session, ranks: Expr, sources: readonly ListSource[]): Expr {
  const { dimensions } = ranks;
  const compute = (space: Space): Float64Array => {
    const cells = session.scratch(space.size);
    const lists = sources.map((source) => source.now()).map(({ dimension, slots }) => [dimension, slots()] as const);
    return narrowed(lists, () =>
      session.afresh(() => session.machine.transfer(cells, tabulate(session, ranks, space) as Float64Array)),
    );
  };
  return summary(session, { type: DECIMAL, dimensions, parts: [ranks], support: ranks.support, compute });
}

/** `ranks`, computed again for each cell once the statement has changed what is ranked. */
function recomputed(session: Session, ranks: Expr): Expr {
  const freshness = new Freshness(session, [ranks]);
  let [epoch, stale] = [-1, false];
  const read = (): Cell => {
    const changed = freshness.changed();
    stale = epoch === session.epoch && (stale || changed);
    epoch = session.epoch;
    return stale ? session.afresh(ranks.read) : ranks.read();
  };
  return volatile(DECIMAL, [ranks], read);
}

function readList<Item>(args: Arguments, readOne: (inner: Arguments) => Item): Item[] {
  const inner = new Arguments(args.binder, args.cursor.group('parentheses'), args.place);
  return inner.each(() => readOne(inner));
}

const RANK: DmlFunction = {
  name: 'RANK',
  signature:
    `RANK(expression ${RANK_METHODS.join(' | ')} [RESET] [NAFIRST | NALAST] [LIMITSAVE (list ...)] ` +
    '[TIEBREAKERS (expression ...)] [BASEDON dimension ...])',
  help:
    'The place of each cell among those in status along the BASEDON dimensions, or along all. The largest is 1, and the ' +
    'method says what tied values get. PERCENTILE, DECILE and QUARTILE count up from the smallest. LIMITSAVE ranks ' +
    'under other status lists, and RESET ranks again as an assignment changes the values.',
  example: 'REPORT RANK(sales MIN BASEDON store)',
  lacks: 'the counters RANK_CALLS, RANK_CELLS and RANK_SORTS',
  bind(args) {
    const { session, cursor } = args;
    let expr = args.number();
    const method = cursor.expect(...RANK_METHODS);
    let [breakers, lists, resets] = [[] as Expr[], [] as ListSource[], false];
    for (const word of cursor.acceptEach('RESET', 'NAFIRST', 'NALAST', 'LIMITSAVE', 'TIEBREAKERS')) {
      if (word === 'RESET') resets = true;
      else if (word === 'LIMITSAVE') lists = readList(args, (inner) => bindList(args.binder, parseList(inner.cursor)));
      else if (word === 'TIEBREAKERS') breakers = readList(args, (inner) => breakerOf(inner.any()));
      else expr = placingNA(expr, word === 'NAFIRST');
    }
    const basis = readBasis(args, expr.dimensions);
    for (const breaker of breakers) expr = breakingTies(session, expr, breaker, basis);
    const plain = ranked(session, expr, basis, method);
    const ranks = lists.length > 0 ? underLists(session, plain, lists) : plain;
    return resets ? recomputed(session, ranks) : ranks;
  },
};

export const rankFunctions: Family = { title: 'Ranking and statistics', functions: [RANK] };
