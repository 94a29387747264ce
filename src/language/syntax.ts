import type { Place } from '../errors/place.ts';

export interface Token extends Place {
  /** `stray` is a character that starts no token: an error only where a command reads it. */
  readonly kind: 'name' | 'number' | 'text' | 'symbol' | 'stray';
  /** As typed. */
  readonly text: string;
  /** A name in upper case, or a text literal's content. */
  readonly value: string;
}

/** Everything between a pair of brackets. What the contents mean is for the function or command that reads them. */
export interface Group extends Place {
  readonly kind: 'parentheses' | 'angles';
  readonly items: readonly Item[];
  /** The offset of the closing bracket. */
  readonly close: number;
}

export type Item = Token | Group;

export interface Literal extends Place {
  readonly kind: 'number' | 'text';
  readonly value: string;
}

export interface Name extends Place {
  readonly kind: 'name';
  /** In upper case. */
  readonly value: string;
  readonly text: string;
}

/** A function call or a qualified data reference: only the catalog can tell which. */
export interface Call extends Place {
  readonly kind: 'call';
  readonly name: Name;
  readonly args: Group;
}

/** A conjoint or concat value, such as `<'Tea' 'North'>`. */
export interface Tuple extends Place {
  readonly kind: 'tuple';
  readonly parts: Group;
}

/** An operator with its one, two or (for IF) three operands. Its place is the operator's. */
export interface Operation extends Place {
  readonly kind: 'operation';
  readonly operator: string;
  readonly operands: readonly Syntax[];
}

/** An expression as written. */
export type Syntax = Literal | Name | Call | Tuple | Operation;

export function isGroup(item: Item): item is Group {
  return item.kind === 'parentheses' || item.kind === 'angles';
}

/** The offset just past an item. */
export function endOf(item: Item): number {
  return isGroup(item) ? item.close + 1 : item.offset + item.text.length;
}

/** The name that an expression is, or that it calls or qualifies. */
export function headOf(syntax: Syntax): Name | undefined {
  return syntax.kind === 'name' ? syntax : syntax.kind === 'call' ? syntax.name : undefined;
}
