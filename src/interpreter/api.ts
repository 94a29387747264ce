// The types of the public API. They import nothing of the engine, so the package declares only what a user sees.
import type { Position } from '../errors/place.ts';

export interface EngineOptions {
  /** What file names are relative to. The default is the working directory. */
  readonly directory?: string;
  /** Refuses every file outside `directory`, however `..` or links lead to it. It also turns SQL off. */
  readonly confine?: boolean;
  /** With `false`, every SQL query is refused, embedded or to a server. */
  readonly sql?: boolean;
  /** From 1 to 256. The default is one for each core. */
  readonly threads?: number;
  /** The most bytes that cells may take. The default is 85% of the machine's memory. */
  readonly memory?: number;
  /**
   * For a run that ends at its first error. The engine then keeps no old contents, which saves time and memory, and
   * closes itself when a statement fails, because that statement is not rolled back.
   */
  readonly batch?: boolean;
  /** The most bytes of old contents that are kept for UNDO. The default is a quarter of `memory`, up to 2 GiB. */
  readonly undoMemory?: number;
  /** One cell of shared memory. Another thread sets it to 1 to stop the running statement, and back to 0 after. */
  readonly interrupt?: Int32Array;
  /** Takes results as they are printed. With it, `run` returns empty text, so that no output is held in memory. */
  readonly onOutput?: (text: string) => void;
  /** Takes each notice, without a line break. */
  readonly onNotice?: (line: string) => void;
  /** Called now and then during long work. */
  readonly onProgress?: (progress: Progress) => void;
  /** Called after each top-level statement that succeeds. */
  readonly onStatement?: (position: Position, milliseconds: number) => void;
}

export interface Progress {
  /** What is being done, such as `Reading sales.csv`. */
  readonly task: string;
  /** From 0 to 1, where the whole is known. */
  readonly fraction?: number;
}

/** NA is null, a dimension value is its name, and a date is a Date in UTC. */
export type Value = number | string | boolean | Date | null;

/**
 * Values that DML can read by name for the length of one call, so that nobody builds DML from strings. A list is a
 * text of several lines, which LIMIT and MAINTAIN take as several dimension values.
 */
export type Parameters = Readonly<Record<string, Value | readonly string[]>>;

/** A dimension, with its values in status in the order of the status. */
export interface Axis {
  readonly name: string;
  readonly values: string[];
}

export interface Evaluation<Cells = Value[]> {
  readonly dimensions: Axis[];
  /** One for each cell in status, first dimension fastest. */
  readonly values: Cells;
}

/** Expressions, each under its own text or under the name that is given for it. */
export type Measures = string | readonly string[] | Readonly<Record<string, string>>;

/** One cell: each dimension's value under its name in lower case, and each measure's value. */
export type Row = Record<string, Value>;

/** A column that spells each of its texts once. */
export interface CodedColumn {
  readonly values: readonly string[];
  /** For each row, an index into `values`. */
  readonly indexes: ArrayLike<number>;
}

/** Rows, held as one typed array for each column. */
export interface Columns {
  readonly count: number;
  /** Under each dimension's name in lower case. */
  readonly keys: Record<string, { readonly values: string[]; readonly indexes: Int32Array }>;
  /** Under each measure's name. NA is NaN. */
  readonly values: Record<string, Float64Array>;
}

/** Rows as objects, or columns of one length under their headers. Undefined, null and NaN are blank. */
export type Table = Iterable<object> | Readonly<Record<string, ArrayLike<Value | bigint | undefined> | CodedColumn>>;

/** Each does what the clause of IMPORT with that name does. */
export interface LoadOptions {
  /** The header for each object or dimension whose column does not have its name. */
  readonly columns?: Readonly<Record<string, string>>;
  /** The dimension whose values are the headers of a wide table. */
  readonly across?: string;
  /** Adds unknown dimension values. */
  readonly append?: boolean;
  /** Adds to the cells rather than replacing them. */
  readonly add?: boolean;
  /** What rows with the same key do. The default is to add up. */
  readonly duplicates?: 'SUM' | 'LAST' | 'ERROR';
  /** For numbers that are given as text. */
  readonly decimal?: '.' | ',';
  /** For dates that are given as text. */
  readonly dateOrder?: 'DMY' | 'MDY' | 'YMD';
}

/** The types that a function written in TypeScript takes and gives, by the words that declare them. */
export interface HostTypes {
  number: number;
  text: string;
  boolean: boolean;
  date: Date;
}

export type HostType = keyof HostTypes;

export interface FunctionOptions<Takes extends readonly HostType[], Gives extends HostType> {
  /** Each argument is converted to its type, as for a built-in function. */
  readonly takes: Takes;
  readonly gives: Gives;
  /** What HELP says of it. */
  readonly help?: string;
  /** It has effects, or its result varies, so it is called once for each cell, in order. */
  readonly volatile?: boolean;
}

/** Null or NaN for a result is NA. */
export type FunctionBody<Takes extends readonly HostType[], Gives extends HostType> = (
  ...values: { [Index in keyof Takes]: HostTypes[Takes[Index]] }
) => HostTypes[Gives] | null;

/** What a status line shows. */
export interface EngineStatus {
  /** The name of the current workspace, which is SCRATCH until one is attached. */
  readonly workspace: string;
  /** Its file, if it has one. */
  readonly file?: string;
  /** UPDATE can save it. */
  readonly writable: boolean;
  /** It differs from its file. */
  readonly changed: boolean;
  /** The writable workspaces, current or not, whose changes leaving now would lose. */
  readonly unsaved: readonly string[];
  /** Undefined in BASE. */
  readonly whatIf?: string;
}
