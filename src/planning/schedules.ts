// Depreciation and loans. What is acquired in a period is charged for from that period on, and the charges add up.

import { NA } from '../cube/types.ts';
import { roundHalfAway } from '../kernels/arithmetic.ts';
import { Flaw } from './flaw.ts';

export interface Depreciation {
  readonly method: 'straight' | 'digits' | 'declining' | 'switching';
  readonly life: number;
  readonly factor: number;
  /** The period of its life, from 1, in which an asset goes over to the straight line. With 0, as soon as that charges more. */
  readonly switchAt: number;
  /** Half of each charge falls in the next period. */
  readonly half: boolean;
  readonly skipsNA: boolean;
}

function chargeAt(
  { method, life, factor, switchAt }: Depreciation,
  age: number,
  cost: number,
  book: number,
  salvage: number,
): number {
  if (method === 'straight') return (cost - salvage) / life;
  if (method === 'digits') return ((cost - salvage) * 2 * (life - age)) / (life * (life + 1));
  const declining = (book * factor) / life;
  const straight = method === 'switching' ? book / (life - age) : declining;
  const charge = switchAt === 0 ? Math.max(declining, straight) : age + 1 >= switchAt ? straight : declining;
  return Math.max(0, Math.min(charge, book - salvage));
}

export function depreciate(
  charges: Float64Array,
  costs: Float64Array,
  salvages: Float64Array,
  terms: Depreciation,
): void {
  charges.fill(0);
  for (let period = 0; period < charges.length; period++) {
    const missing = Number.isNaN(costs[period]);
    if (missing !== Number.isNaN(salvages[period])) {
      throw new Flaw(`the ${missing ? 'starting' : 'ending'} value is NA, but the other is not,`, period);
    }
    if (missing ? terms.skipsNA : costs[period] === 0 && salvages[period] === 0) continue;
    // A disposal, entered as a negative asset, takes back what the same asset would charge.
    const sign = costs[period] < 0 ? -1 : 1;
    const [cost, salvage] = [sign * costs[period], sign * salvages[period]];
    for (let age = 0, book = cost; age < terms.life && period + age < charges.length; age++) {
      const charge = chargeAt(terms, age, cost, book, salvage);
      charges[period + age] += sign * charge;
      book -= charge;
    }
  }
  if (!terms.half) return;
  for (let period = charges.length - 1; period >= 0; period--) {
    charges[period] = charges[period] / 2 + (period > 0 ? charges[period - 1] / 2 : 0);
  }
}

export interface Repayment {
  readonly payments: number;
  /** Each period's rate applies to every loan that is open then, not only to the new one. */
  readonly variable: boolean;
  readonly interestOnly: boolean;
  readonly skipsNA: boolean;
}

/** The level payment that clears a balance. */
function instalment(balance: number, rate: number, payments: number): number {
  return rate === 0 ? balance / payments : (balance * rate) / -Math.expm1(-payments * Math.log1p(rate));
}

export function repay(due: Float64Array, loans: Float64Array, rates: Float64Array, terms: Repayment): void {
  const { payments, variable, interestOnly, skipsNA } = terms;
  due.fill(0);
  for (let period = 0; period < due.length; period++) {
    let [balance, rate, payment] = [loans[period], rates[period], NA];
    if (rate <= -1) throw new Flaw(`the rate is ${rate}, and must be above -1,`, period);
    if (Number.isNaN(rate) && !Number.isNaN(balance)) throw new Flaw('a loan has no rate', period);
    if (balance === 0 || (skipsNA && Number.isNaN(balance) && !Number.isNaN(rate))) continue;
    for (let age = 0; age < payments && period + age < due.length; age++) {
      if (age === 0 || (variable && rates[period + age] !== rate)) {
        rate = rates[period + age];
        payment = instalment(balance, rate, payments - age);
      }
      due[period + age] += interestOnly ? balance * rate : payment;
      balance += balance * rate - payment;
    }
  }
}

/**
 * Turns amounts into whole units, of which `unit` make 1. Each carries its rounding into the next, so that the total so
 * far is always the nearest to the true one.
 */
export function roundCarrying(amounts: Float64Array, unit: number): void {
  let carry = 0;
  for (let period = 0; period < amounts.length; period++) {
    // A period in which nothing is due takes no remainder.
    if (amounts[period] === 0 || !Number.isFinite(amounts[period])) continue;
    const due = amounts[period] * unit + carry;
    amounts[period] = roundHalfAway(due);
    carry = due - amounts[period];
  }
}
