import type { FoldMethod } from '../kernels/fold.ts';

export interface AggregationOperator extends Pick<FoldMethod, 'fold' | 'addsWeight'> {
  /** Which children it looks at, and in what order. All, in dimension order, by default. */
  readonly children?: 'reversed' | 'first' | 'last';
  /** What an NA weight counts as, for an operator that takes weights. */
  readonly naWeight?: number;
  /** It treats NA in its own way, whatever NASKIP says. */
  readonly hierarchical?: boolean;
  /** It divides the sum of the leaves by their number, rather than working level by level. */
  readonly ofLeaves?: boolean;
  readonly booleansOnly?: boolean;
}

/** NOAGG does nothing, and has no entry here. */
export const AGGREGATION_OPERATORS: Readonly<Record<string, AggregationOperator>> = {
  SUM: { fold: 'sum' },
  WSUM: { fold: 'sum', naWeight: 1 },
  SSUM: { fold: 'sum', naWeight: 0, addsWeight: true },
  AND: { fold: 'least', booleansOnly: true },
  OR: { fold: 'greatest', booleansOnly: true },
  FIRST: { fold: 'last', children: 'reversed' },
  LAST: { fold: 'last' },
  HFIRST: { fold: 'last', children: 'first', hierarchical: true },
  HLAST: { fold: 'last', children: 'last', hierarchical: true },
  AVERAGE: { fold: 'sum', ofLeaves: true },
  WAVERAGE: { fold: 'mean', naWeight: 1 },
  HAVERAGE: { fold: 'fullMean', hierarchical: true },
  HWAVERAGE: { fold: 'fullMean', naWeight: 0, hierarchical: true },
  MIN: { fold: 'least' },
  MAX: { fold: 'greatest' },
  WFIRST: { fold: 'last', children: 'reversed', naWeight: 1 },
  WLAST: { fold: 'last', naWeight: 1 },
  HWFIRST: { fold: 'last', children: 'first', naWeight: 1, hierarchical: true },
  HWLAST: { fold: 'last', children: 'last', naWeight: 1, hierarchical: true },
  WMIN: { fold: 'least', naWeight: 1 },
  WMAX: { fold: 'greatest', naWeight: 1 },
};
