// What DEFINE and MAINTAIN do for time dimensions.

import { dayNumber } from '../../cube/calendar.ts';
import { readDate, readMonth } from '../../cube/date-reader.ts';
import { type DateStyle, readName } from '../../cube/date-style.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { countsMonths, type PeriodKind, periodLength, phased, TIME_UNITS } from '../../cube/periods.ts';
import { Space } from '../../cube/space.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { isNA, TEXT } from '../../cube/types.ts';
import { atPlace, DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax, Token } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { convert } from '../expression/convert.ts';
import { asTime, isDated, periodNumber } from '../expression/dates.ts';
import { constant, type Expr } from '../expression/expr.ts';
import type { Session } from '../session.ts';
import { parseInteger } from './data-type.ts';

/** A date on which a phase falls. Day 0 is a Sunday. */
function phaseDate(kind: PeriodKind, phase: Token, style: DateStyle): number {
  const { value } = phase;
  const monthly = countsMonths(kind);
  const named = monthly ? dayNumber(2000, readName(value, style.months), 1) : readName(value, style.days) - 1;
  const date = isNA(named) || (!monthly && kind.multiple > 1) ? (monthly ? readMonth : readDate)(value, style) : named;
  if (!isNA(date)) return date;
  const wanted = monthly ? 'a month or a date' : kind.multiple > 1 ? 'a date' : 'a day of the week or a date';
  throw new DmlError(`the phase must be ${wanted}, not '${value}'`, { place: phase });
}

/** Reads `[multiple] unit [BEGINNING | ENDING phase]`, if that comes next, and returns what makes the dimension. */
export function acceptTimeDimension(cursor: Cursor): ((name: string, session: Session) => TimeDimension) | undefined {
  const { place } = cursor;
  const multiple = cursor.peek()?.kind === 'number' ? parseInteger(cursor) : undefined;
  const unit = multiple === undefined ? cursor.accept(...TIME_UNITS) : cursor.expect('WEEK', 'MONTH');
  if (!unit) return undefined;
  const kind: PeriodKind = { unit, multiple: multiple ?? 1, phase: 0 };
  if (unit === 'WEEK' ? kind.multiple < 1 || kind.multiple > 52 : ![1, 2, 3, 4, 6].includes(kind.multiple)) {
    throw new DmlError(`a period has ${unit === 'WEEK' ? '2 to 52 weeks' : '2, 3, 4 or 6 months'}, not ${multiple}`, {
      place,
    });
  }
  const edges = (unit === 'DAY' ? [] : (['BEGINNING', 'ENDING'] as const)).flatMap((edge) => {
    if (!cursor.accept(edge)) return [];
    if (!cursor.atName() && cursor.peek()?.kind !== 'text') cursor.fail('a phase');
    return [{ edge, phase: cursor.take() as Token }];
  });
  return (name, session) => {
    const [first = kind, second = first] = edges.map(({ edge, phase }) =>
      phased(kind, edge, phaseDate(kind, phase, session.dateStyle)),
    );
    if ((first.phase - second.phase) % (countsMonths(kind) ? 12 : periodLength(kind)) !== 0)
      throw new DmlError('BEGINNING and ENDING give different periods', { place: edges[1].phase });
    return new TimeDimension(name, first, session);
  };
}

/** An expression that gives a period's number, or the names of periods. A name may go without quotes. */
function bindPeriods(binder: Binder, time: TimeDimension, value: Syntax): Expr {
  const unquoted = value.kind === 'name' && !binder.reference(value) && !isNA(time.readPeriod(value.text));
  const expr = unquoted ? constant(TEXT, value.text) : binder.bind(value);
  if (isDated(expr)) return periodNumber(binder.session, expr, time);
  if (expr.type.kind !== 'number') return convert(binder.session, expr, TEXT);
  const fix = 'Put a date in quotes, or write n PERIODS FIRST or n PERIODS LAST.';
  throw new DmlError('a number does not name a period', { place: value, fix });
}

/** Grows a dimension to hold the periods that the values name, and all between. MERGE reads every cell in status. */
export function addPeriods(
  binder: Binder,
  time: TimeDimension,
  values: readonly Syntax[],
  verb: 'ADD' | 'MERGE',
): void {
  let [first, last] = [Infinity, -Infinity];
  for (const value of values) {
    const { dimensions, read } = bindPeriods(binder, time, value);
    Space.of(verb === 'MERGE' ? dimensions : []).forEach(binder.session.machine.pool, () => {
      const cell = read();
      const periods =
        typeof cell === 'string'
          ? atPlace(value, () => cell.split('\n').map((line) => time.periodNamed(line)))
          : [cell];
      for (const period of periods) {
        if (verb === 'ADD' && time.slotOfPeriod(period) >= 0) {
          const fix = 'MERGE adds only the values that are new.';
          throw new DmlError(`'${time.nameOf(period)}' is already a value of ${time.name}`, { place: value, fix });
        }
        if (!isNA(period)) [first, last] = [Math.min(first, period), Math.max(last, period)];
      }
    });
  }
  if (first <= last) time.extend(first, last);
}

/** `word` is BEFORE or AFTER. */
export function misplacedPeriod(word: string, { name }: TimeDimension): DmlError {
  return new DmlError(`${word} does not apply to ${name}, whose periods the calendar orders`);
}

/** Reads `n PERIODS FIRST | LAST`, if that comes next. */
export function acceptPeriodCount(cursor: Cursor): ((binder: Binder, dimension: Dimension) => void) | undefined {
  const { mark } = cursor;
  const place = cursor.expression();
  if (!cursor.accept('PERIODS', 'PERIOD')) return void cursor.rewind(mark);
  const end = cursor.expect('FIRST', 'LAST');
  return (binder, dimension) => {
    const [time, count] = [asTime(dimension), binder.decimal(place).read() as number];
    if (!time) throw new DmlError(`${dimension.name} is not a time dimension, so it has no PERIODS`);
    if (!(Number.isInteger(count) && count >= 0))
      throw new DmlError('PERIODS needs a whole number that is not negative', { place });
    if (time.size === 0)
      throw new DmlError(`${time.name} has no period to count from`, { fix: 'ADD its first period by name.' });
    const [first, last] = [time.firstPeriod, time.firstPeriod + time.size - 1];
    time.extend(end === 'FIRST' ? first - count : first, end === 'LAST' ? last + count : last);
  };
}
