import { type Cell, type DataType, isNA, isWhole } from '../../cube/types.ts';
import { FREE_DECIMALS, formatNumber, type NumberStyle } from '../../report/number.ts';
import { COMMAS, DECIMALS, NASPELL, NOSPELL, PARENS, YESSPELL } from '../options/display.ts';
import { NLS_NUMERIC_CHARACTERS } from '../options/locale.ts';
import type { Session } from '../session.ts';
import { displayDate } from './dates.ts';

/** How the options say that a number of this type is printed. */
export function numberStyle(session: Session, type: DataType, commas: number = session.option(COMMAS)): NumberStyle {
  const decimals = session.option(DECIMALS);
  const markers = session.option(NLS_NUMERIC_CHARACTERS);
  return {
    decimals: isWhole(type) ? 0 : decimals === FREE_DECIMALS ? undefined : decimals,
    thousands: commas ? markers[1] : '',
    point: markers[0],
    parentheses: session.option(PARENS) === 1,
  };
}

/** A cell as SHOW prints it. */
export function display(session: Session, cell: Cell, type: DataType): string {
  if (typeof cell === 'string') return cell;
  if (isNA(cell)) return session.option(NASPELL);
  if (type.dimension) return type.dimension.label(cell);
  if (type.kind === 'date') return displayDate(session, cell, type);
  if (type.kind === 'boolean') return session.option(cell ? YESSPELL : NOSPELL);
  return formatNumber(cell, type, numberStyle(session, type));
}
