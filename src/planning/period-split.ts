// Shares each source period's units among the target periods that it feeds, by the rule of ALLOCATE, so none is lost.
import { apportion, familyOf } from '../kernels/apportion.ts';
import { EXACT_LIMIT, Fault } from '../kernels/arithmetic.ts';
import { laneOffset, offsetAt, product } from '../kernels/lanes.ts';
import type { Pool } from '../kernels/pool.ts';
import type { Operand } from '../kernels/sweep.ts';
import { type Conversion, holderOf, termsOf } from './period-conversion.ts';

const POLL_MASK = 0xff;

/** One source period, and every target period that it feeds, wanted or not. */
interface Division {
  readonly weights: Float64Array;
  /** By target period: its step in the result, or -1. */
  readonly steps: Int32Array;
}

export interface Split {
  /** By division: the slot of its source period. */
  readonly slots: Int32Array;
  readonly divisions: readonly Division[];
}

export function planSplit(conversion: Conversion, periods: Int32Array, slotOf: (period: number) => number): Split {
  const stepOf = new Map(Array.from(periods, (period, step) => [period, step]));
  const feeding = Array.from(periods).flatMap((period) =>
    conversion.byDay ? termsOf(conversion, period) : [holderOf(conversion, period)],
  );
  const sources = [...new Set(feeding.map(({ period }) => period))].filter((period) => slotOf(period) >= 0);
  const backward = { ...conversion, source: conversion.target, target: conversion.source };
  const divisions = sources.map((source) => {
    const fed = termsOf(backward, source);
    return {
      weights: Float64Array.from(fed, ({ share }) => share),
      steps: Int32Array.from(fed, ({ period }) => stepOf.get(period) ?? -1),
    };
  });
  return { slots: Int32Array.from(sources, slotOf), divisions };
}

interface SplitJob {
  readonly split: Split;
  /** Those of the result. */
  readonly sizes: readonly number[];
  readonly axis: number;
  /** Whole units, with one step along the axis for each division. */
  readonly source: Operand;
  /** All NA at first. */
  readonly result: Float64Array;
  readonly skipsNA: boolean;
}

export function runSplit(pool: Pool, { split: { divisions }, sizes, axis, source, result, skipsNA }: SplitJob): void {
  const family = familyOf(divisions.reduce((most, { weights }) => Math.max(most, weights.length), 0));
  const [across, stride] = [sizes.with(axis, 1), product(sizes.slice(0, axis))];
  const walk = { base: source.base, lanes: source.lanes.with(axis, 0) };
  for (let series = 0, count = product(across); series < count; series++) {
    if ((series & POLL_MASK) === 0) pool.poll();
    const origin = offsetAt(walk, across, series);
    const first = (series % stride) + Math.floor(series / stride) * stride * sizes[axis];
    for (let index = 0; index < divisions.length; index++) {
      const amount = source.cells[origin + laneOffset(source.lanes[axis], index)];
      if (Number.isNaN(amount)) continue;
      const { weights, steps } = divisions[index];
      for (let part = 0; part < steps.length; part++) family.weights[part] = weights[part];
      family.amount[0] = Math.abs(amount);
      apportion(family, steps.length, false);
      for (let part = 0; part < steps.length; part++) {
        if (steps[part] < 0) continue;
        const cell = first + steps[part] * stride;
        result[cell] = (result[cell] || 0) + Math.sign(amount) * family.shares[part];
        if (Math.abs(result[cell]) > EXACT_LIMIT) throw new Fault('inexact');
      }
    }
    for (let index = 0; !skipsNA && index < divisions.length; index++) {
      if (!Number.isNaN(source.cells[origin + laneOffset(source.lanes[axis], index)])) continue;
      for (const step of divisions[index].steps) if (step >= 0) result[first + step * stride] = Number.NaN;
    }
  }
}
