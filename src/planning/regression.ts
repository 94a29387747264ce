// Least squares by Givens rotations, a row at a time: it never squares the data, and holds only a triangle.
import { NA } from '../cube/types.ts';

export interface Regression {
  readonly coefficients: readonly number[];
  readonly errors: readonly number[];
  readonly observations: number;
  readonly standardError: number;
  readonly correctedRSquare: number;
  readonly fRatio: number;
}

/** A column is taken to follow from those before it if less than this part of it is left. */
const DEPENDENT = 1e-11;

export class LeastSquares {
  observations = 0;
  /** The upper triangle by rows. The last column is the dependent variable. */
  private readonly triangle: Float64Array[];

  constructor(private readonly terms: number) {
    this.triangle = Array.from({ length: terms + 1 }, () => new Float64Array(terms + 1));
  }

  /** Takes the terms of one observation and then its dependent value. It overwrites the row. */
  add(row: Float64Array, weight = 1): void {
    const { terms, triangle } = this;
    this.observations++;
    if (weight !== 1) for (let column = 0; column <= terms; column++) row[column] *= Math.sqrt(weight);
    for (let pivot = 0; pivot <= terms; pivot++) {
      if (row[pivot] === 0) continue;
      const held = triangle[pivot];
      const length = Math.sqrt(held[pivot] * held[pivot] + row[pivot] * row[pivot]);
      const cosine = held[pivot] / length;
      const sine = row[pivot] / length;
      for (let column = pivot; column <= terms; column++) {
        const above = held[column];
        held[column] = cosine * above + sine * row[column];
        row[column] = cosine * row[column] - sine * above;
      }
    }
  }

  /** The first term that follows from those before it, or -1. */
  get redundant(): number {
    const { triangle } = this;
    return triangle
      .slice(0, -1)
      .findIndex((row, term) => row[term] <= DEPENDENT * Math.hypot(...triangle.map((each) => each[term])));
  }

  /** An intercept, if there is one, must be the first term. */
  solve(intercept: boolean): Regression {
    const { terms, triangle, observations } = this;
    const projected = triangle.map((row) => row[terms]);
    const inverse = projected
      .slice(0, -1)
      .map((_, term) => this.substitute(projected.map((_, row) => Number(row === term))));
    const freedom = observations - terms;
    // What is left of an exact fit is rounding error.
    const residual = projected[terms] <= 1e-14 * Math.hypot(...projected) ? 0 : projected[terms];
    const variance = freedom > 0 ? residual ** 2 / freedom : NA;
    const explained = Math.hypot(...projected.slice(Number(intercept), -1)) ** 2;
    const spread = (explained + residual ** 2) / (observations - Number(intercept));
    return {
      coefficients: this.substitute(projected),
      errors: inverse.map((_, term) => Math.sqrt(variance) * Math.hypot(...inverse.map((column) => column[term]))),
      observations,
      standardError: Math.sqrt(variance),
      correctedRSquare: spread > 0 ? 1 - variance / spread : NA,
      fRatio: intercept && variance > 0 ? explained / (terms - 1) / variance : NA,
    };
  }

  private substitute(sides: readonly number[]): number[] {
    const solution = sides.slice(0, this.terms);
    for (let term = this.terms - 1; term >= 0; term--) {
      const row = this.triangle[term];
      for (let later = term + 1; later < this.terms; later++) solution[term] -= row[later] * solution[later];
      solution[term] /= row[term];
    }
    return solution;
  }
}
