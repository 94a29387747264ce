import type { Group, Item, Literal, Name, Syntax, Token } from './syntax.ts';

/** An item as the grammar sees it. */
export interface Terminal<Found extends Item = Item> {
  readonly type: string;
  readonly value: string;
  readonly item: Found;
  /** The expression inside a pair of parentheses. */
  inner(): Syntax;
}

/** Tells nearley that every `%word` in the grammar is a terminal's type. */
export const terminals = { has: (): boolean => true };

function operation({ item }: Terminal<Token>, operands: Syntax[]): Syntax {
  return { kind: 'operation', operator: item.value, operands, source: item.source, offset: item.offset };
}

export function infix(left: Syntax, operator: Terminal<Token>, right: Syntax): Syntax {
  return operation(operator, [left, right]);
}

export function prefix([operator, operand]: [Terminal<Token>, Syntax]): Syntax {
  return operation(operator, [operand]);
}

export function conditional(parts: [Terminal<Token>, Syntax, unknown, Syntax, unknown, Syntax]): Syntax {
  return operation(parts[0], [parts[1], parts[3], parts[5]]);
}

export function leaf([{ item }]: [Terminal<Token>]): Syntax {
  return item as Name | Literal;
}

export function call([{ item }, args]: [Terminal<Token>, Terminal<Group>]): Syntax {
  return { kind: 'call', name: item as Name, args: args.item, source: item.source, offset: item.offset };
}

export function tuple([{ item }]: [Terminal<Group>]): Syntax {
  return { kind: 'tuple', parts: item, source: item.source, offset: item.offset };
}
