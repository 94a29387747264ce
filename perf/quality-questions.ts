// The quality cube of dml/quality and its twelve questions, through the library.
import { resolve } from 'node:path';
import { type Columns, Engine } from 'prorata';

export const SCRIPTS = ['model', 'queries'].map((name) => resolve(`dml/quality/${name}.dml`));

/** The levels of each dimension from the top down, by the names of DuckDB's columns. */
export const LEVELS = {
  period: ['year', 'quarter', 'month'],
  product: ['family', 'model', 'version'],
  customer: ['continent', 'country', 'city', 'customer'],
  factory: ['f_continent', 'f_country', 'f_city', 'factory'],
  fault: ['fault'],
};
export type Name = keyof typeof LEVELS;

/** How many levels below the top a question goes, and the value that it keeps to. */
export interface Question extends Partial<Record<Name, number>> {
  readonly only?: Partial<Record<Name, readonly [level: number, value: string]>>;
  readonly measure?: 'units';
}

const [YEAR, QUARTER, GROUP] = [
  [1, '2008'],
  [2, '2008-Q2'],
  [1, 'Group 2'],
] as const;
export const QUESTIONS: readonly Question[] = [
  { period: 2, product: 1, factory: 4 },
  { period: 3, product: 1, factory: 4, only: { period: YEAR } },
  { period: 2, customer: 2, measure: 'units' },
  { period: 2, customer: 3, measure: 'units' },
  { period: 3, product: 3 },
  { period: 3, product: 3, only: { period: QUARTER } },
  { period: 2, product: 1, fault: 1, only: { product: GROUP } },
  { period: 3, product: 1, fault: 1, only: { period: QUARTER, product: GROUP } },
  { period: 2, product: 2, fault: 1, only: { product: [2, 'Product 07'] } },
  { period: 2, product: 3, factory: 4, fault: 1 },
  { period: 2, product: 2, customer: 4 },
  { period: 2, customer: 4 },
];

export function loaded(folder: string, aggregates: boolean): Engine {
  const engine = new Engine({ directory: folder });
  for (const script of SCRIPTS) engine.runFile(script);
  engine.run(`load.files; load.units 'units.parquet'; ${aggregates ? 'AGGREGATE units returns' : ''}`);
  return engine;
}

export function ask(engine: Engine, index: number): Columns {
  engine.run(`question ${index + 1}`);
  return engine.columns({ x: QUESTIONS[index].measure ?? 'percent' });
}

export function timed<Result>(work: () => Result): [Result, number] {
  const start = performance.now();
  return [work(), performance.now() - start];
}
