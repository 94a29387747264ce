import type { Machine } from '../kernels/machine.ts';
import type { Journal } from './journal.ts';
import type { Cell, DataType } from './types.ts';

/** What every object that holds data works with. */
export interface Resources {
  readonly journal: Journal;
  readonly machine: Machine;
}

export interface Property {
  readonly type: DataType;
  readonly value: Cell;
}

/** The property in which a DATETIME variable keeps its DATE_FORMAT. */
export const DATE_FORMAT_PROPERTY = '$DATE_FORMAT';

/** An object in a workspace. Its fields change only through the journal. */
export abstract class Named {
  /** In lower case, as messages use it: `variable`, `dimension`, `program`. */
  abstract readonly kind: string;
  /** The text of its LD. */
  description: string | undefined;
  properties: ReadonlyMap<string, Property> = new Map();
  /** Its definition is saved, and its data or values are not. */
  temporary = false;
  /** Not even its definition is saved. */
  sessionOnly = false;
  /** It has left its workspace, and lives on only in case that is undone. */
  removed = false;

  /** `name` is in upper case. */
  constructor(public name: string) {}

  /** The objects that cannot be deleted while this one exists. */
  get needs(): readonly Named[] {
    return [];
  }

  /** Gives back its memory, once nothing can bring it back. */
  dispose(): void {}
}

export function namesOf(objects: readonly Named[]): string[] {
  return objects.map(({ name }) => name);
}
