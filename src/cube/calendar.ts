// A date is its day number: day 1 is 1 January 1900, in the Gregorian calendar.

export const DAY_MS = 86_400_000;
export const DAY_SECONDS = 86_400;
/** The day number of 1 January 1970. */
export const UNIX_EPOCH_DAY = 25_568;
/** 1 January 1000. */
export const EARLIEST_DAY = -328_717;
/** 31 December 9999. */
export const LATEST_DAY = 2_958_464;

// The arithmetic counts from 1 March of year 0, which puts each leap day at the end of its year.
const MARCH_EPOCH_DAY = -693_900;
const DAYS_IN_400_YEARS = 146_097;

export interface CivilDate {
  readonly year: number;
  /** From 1 to 12. */
  readonly month: number;
  readonly day: number;
}

function daysBefore(year: number): number {
  return year * 365 + Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400);
}

/** The remainder that is never negative. */
export function wrap(number: number, length: number): number {
  return number - Math.floor(number / length) * length;
}

/** Months and days past their range carry over, so day 0 is the last day of the month before. */
export function dayNumber(year: number, month: number, day: number): number {
  const daysSinceMarch = Math.floor((153 * wrap(month - 3, 12) + 2) / 5) + day - 1;
  return MARCH_EPOCH_DAY + daysBefore(year + Math.floor((month - 3) / 12)) + daysSinceMarch;
}

export function civilDate(dayNumber: number): CivilDate {
  const days = Math.floor(dayNumber) - MARCH_EPOCH_DAY;
  const guess = Math.floor(((days + 2) * 400) / DAYS_IN_400_YEARS);
  const year = daysBefore(guess) > days ? guess - 1 : guess;
  const daysSinceMarch = days - daysBefore(year);
  const months = Math.floor((5 * daysSinceMarch + 2) / 153);
  const day = daysSinceMarch - Math.floor((153 * months + 2) / 5) + 1;
  return months < 10 ? { year, month: months + 3, day } : { year: year + 1, month: months - 9, day };
}

export function isInCalendar(date: number): boolean {
  return date >= EARLIEST_DAY && date < LATEST_DAY + 1;
}

/** The day number, or NaN if the month has no such day or the calendar no such year. */
export function realDate(year: number, month: number, day: number): number {
  const date = dayNumber(year, month, day);
  return day >= 1 && date < dayNumber(year, month + 1, 1) && isInCalendar(date) ? date : Number.NaN;
}

/** From 1 for Sunday to 7 for Saturday. */
export function weekdayOf(date: number): number {
  return wrap(Math.floor(date), 7) + 1;
}

/** Months since January of year 0. */
export function monthCount(date: number): number {
  const { year, month } = civilDate(date);
  return year * 12 + month - 1;
}

/** A moment to the nearest second, so that equal times are equal numbers. */
export function wholeSeconds(moment: number): number {
  return Math.round(moment * DAY_SECONDS) / DAY_SECONDS;
}

export function secondOfDay(moment: number): number {
  return Math.min(Math.round((moment - Math.floor(moment)) * DAY_SECONDS), DAY_SECONDS - 1);
}

/** The Monday on which week 1 of an ISO year begins. */
export function isoWeekStart(year: number): number {
  const fourth = dayNumber(year, 1, 4);
  return fourth - wrap(fourth - 1, 7);
}

export function isoYearOf(date: number): number {
  const { year } = civilDate(date);
  return date < isoWeekStart(year) ? year - 1 : date < isoWeekStart(year + 1) ? year : year + 1;
}

/** The moment that the machine's clock shows, in its own time zone. */
export function now(): number {
  const clock = new Date();
  return wholeSeconds(
    (Math.floor(clock.getTime() / 1000) - clock.getTimezoneOffset() * 60) / DAY_SECONDS + UNIX_EPOCH_DAY,
  );
}
