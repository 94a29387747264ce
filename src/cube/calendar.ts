// A date is its day number: day 1 is 1 January 1900, in the Gregorian calendar.

export const DAY_MS = 86_400_000;
/** The day number of 1 January 1970. */
export const UNIX_EPOCH_DAY = 25_568;

export interface CivilDate {
  readonly year: number;
  /** From 1 to 12. */
  readonly month: number;
  readonly day: number;
}

/** Months and days past their range carry over, so day 0 is the last day of the month before. */
export function dayNumber(year: number, month: number, day: number): number {
  return new Date(0).setUTCFullYear(year, month - 1, day) / DAY_MS + UNIX_EPOCH_DAY;
}

export function civilDate(dayNumber: number): CivilDate {
  const date = new Date((Math.floor(dayNumber) - UNIX_EPOCH_DAY) * DAY_MS);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}
