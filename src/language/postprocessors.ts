import { DmlError } from '../errors/dml-error.ts';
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

interface Branch {
  /** A terminal stands for DEFAULT. */
  readonly labels: readonly (Syntax | Terminal)[];
  readonly result: Syntax;
}

/** A SWITCH expression. Its operands are the subject, each match with its result, and then any default. */
export function selection([word, subject, , branches]: [Terminal<Token>, Syntax, unknown, Branch[]]): Syntax {
  const pairs = branches.flatMap(({ labels, result }) => labels.map((label) => [label, result] as const));
  const cases = pairs.flatMap(([label, result]) => ('item' in label ? [] : [label, result]));
  const defaults = pairs.flatMap(([label, result]) => ('item' in label ? [result] : []));
  if (defaults.length > 1) throw new DmlError('this SWITCH has two DEFAULT labels', { place: word.item });
  return operation(word, [subject, ...cases, ...defaults]);
}

export function leaf([{ item }]: [Terminal<Token>]): Syntax {
  return item as Name | Literal;
}

export function call([{ item }, args]: [Terminal<Token>, Terminal<Group>]): Syntax {
  return { kind: 'call', name: item as Name, args: args.item, source: item.source, offset: item.offset };
}

/** `(a + b)(store 'York')` and `TOTAL(sales store)(store 'York')` become calls of QUAL. */
export function qualified([name, first, more]: [Terminal | null, Terminal<Group>, Terminal<Group>[]]): Syntax {
  const { source, offset } = (name ?? first).item;
  const items = [...(name ? [name.item] : []), first.item, ...more.flatMap(({ item }) => item.items)];
  const args: Group = { kind: 'parentheses', items, source, offset, close: more[more.length - 1].item.close };
  return { kind: 'call', name: { kind: 'name', value: 'QUAL', text: 'QUAL', source, offset }, args, source, offset };
}

export function tuple([{ item }]: [Terminal<Group>]): Syntax {
  return { kind: 'tuple', parts: item, source: item.source, offset: item.offset };
}
