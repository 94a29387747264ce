// What a page holds, as JSON. The script in the page reads it.
import type { DataType } from '../../cube/types.ts';
import type { NumberStyle } from '../../report/number.ts';

/** A dimension's values in outline order. */
export interface PageAxis {
  readonly name: string;
  readonly labels: readonly string[];
  /** The index of each value's parent, or -1. */
  readonly parents: readonly number[];
  /** How many levels are open at first. */
  readonly openDepth: number;
  readonly isTime: boolean;
}

export interface PageMeasure {
  readonly title: string;
  /** For numbers, which are cells of this type. Other cells are their text. */
  readonly format?: { readonly type: DataType; readonly style: NumberStyle };
  /** For each axis, how far apart its cells lie: 0 if the measure lacks it. */
  readonly strides: readonly number[];
  readonly cells: readonly (number | string | null)[];
}

export interface PageData {
  readonly axes: readonly PageAxis[];
  /** Indexes into `axes`, or -1. */
  readonly down: number;
  readonly across: number;
  readonly measures: readonly PageMeasure[];
  readonly na: string;
}
