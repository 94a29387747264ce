// What the engine and its helper thread say to each other.
import type { Batch, Field, Request } from './table.ts';
import type { Sheet } from './write/xlsx.ts';

export type Parameter = string | number | boolean | null;

export interface Query {
  readonly text: string;
  readonly parameters: readonly Parameter[];
}

export interface CsvBody {
  readonly path: string;
  readonly delimiter: string;
  /** The lines down to the end of the header. */
  readonly skip: number;
  readonly headers: readonly string[];
  /** The first rows under them. */
  readonly head: readonly (readonly string[])[];
  readonly expectedRows: number;
}

export type DuckdbScan =
  | ({ readonly kind: 'csv' } & CsvBody)
  | { readonly kind: 'parquet'; readonly path: string }
  | ({ readonly kind: 'duckdb'; readonly directory: string } & Query);

export interface ParquetWriting {
  readonly kind: 'write parquet';
  /** A CSV file with no header. */
  readonly from: string;
  readonly to: string;
  readonly columns: readonly { readonly header: string; readonly type: string }[];
}

export type Job =
  | DuckdbScan
  | ParquetWriting
  | { readonly kind: 'start duckdb' }
  | ({ readonly kind: 'postgres'; readonly address: string } & Query)
  | { readonly kind: 'xlsx'; readonly path: string; readonly sheet?: string }
  | { readonly kind: 'write xlsx'; readonly sheet: Sheet };

/** Cells of one column that are merged. The top one holds the value. */
export interface Merge {
  readonly column: number;
  readonly top: number;
  readonly bottom: number;
}

/** A whole number whose format puts zeros in front, and the text that it shows. */
export interface PaddedCode {
  readonly row: number;
  readonly column: number;
  readonly text: string;
}

export interface StoredSheet {
  readonly name: string;
  readonly rows: readonly Field[][];
  readonly merges: readonly Merge[];
  readonly codes: readonly PaddedCode[];
}

export type Message =
  | { readonly kind: 'headers'; readonly headers: readonly string[] }
  | { readonly kind: 'batch'; readonly batch: Batch }
  | ({ readonly kind: 'sheet' } & StoredSheet)
  | { readonly kind: 'bytes'; readonly bytes: Uint8Array }
  | { readonly kind: 'done'; readonly failure?: string };

/** The helper's end of a job. Its calls block while the engine is behind, and throw once the job is called off. */
export interface Link {
  readonly threads: number;
  choose(headers: readonly string[]): Request;
  send(message: Message): void;
  /** Room for the next message's arrays, which is used again once the engine has dealt with that message. */
  room(bytes: number): SharedArrayBuffer;
  /** Set by a job that can be stopped while it waits. */
  onCancel?: () => void;
}

// The cells of the shared control array.
/** Goes up with each message from the helper, and now and then while it waits. */
export const PULSE = 0;
/** How many messages of this job the engine has dealt with. */
export const TAKEN = 1;
export const CANCELLED = 2;
