// The grammar sees only the types of an expression's items, so what it gives serves every expression of that shape.
import { DmlError } from '../errors/dml-error.ts';
import type { Group, Item, Literal, Name, Syntax, Token } from './syntax.ts';

/** An item as the grammar sees it. */
export interface Terminal {
  readonly type: string;
  /** Counted from the start of the expression. */
  readonly at: number;
}

export interface Phrase {
  item<Found extends Item = Token>(terminal: Terminal): Found;
  /** The expression inside a pair of parentheses. */
  inner(terminal: Terminal): Syntax;
}

export type Builder = (phrase: Phrase) => Syntax;

/** Tells nearley that every `%word` in the grammar is a terminal's type. */
export const terminals = { has: (): boolean => true };

function operation(word: Terminal, operands: readonly Builder[]): Builder {
  return (phrase) => {
    const { value, source, offset } = phrase.item(word);
    return { kind: 'operation', operator: value, operands: operands.map((build) => build(phrase)), source, offset };
  };
}

export function infix(left: Builder, operator: Terminal, right: Builder): Builder {
  return operation(operator, [left, right]);
}

export function prefix([operator, operand]: [Terminal, Builder]): Builder {
  return operation(operator, [operand]);
}

export function conditional(parts: [Terminal, Builder, unknown, Builder, unknown, Builder]): Builder {
  return operation(parts[0], [parts[1], parts[3], parts[5]]);
}

interface Branch {
  /** A terminal stands for DEFAULT. */
  readonly labels: readonly (Builder | Terminal)[];
  readonly result: Builder;
}

/** A SWITCH expression. Its operands are the subject, each match with its result, and then any default. */
export function selection([word, subject, , branches]: [Terminal, Builder, unknown, Branch[]]): Builder {
  const pairs = branches.flatMap(({ labels, result }) => labels.map((label) => [label, result] as const));
  const cases = pairs.flatMap(([label, result]) => (typeof label === 'function' ? [label, result] : []));
  const defaults = pairs.flatMap(([label, result]) => (typeof label === 'function' ? [] : [result]));
  if (defaults.length <= 1) return operation(word, [subject, ...cases, ...defaults]);
  return (phrase) => {
    throw new DmlError('this SWITCH has two DEFAULT labels', { place: phrase.item(word) });
  };
}

export function leaf([terminal]: [Terminal]): Builder {
  return (phrase) => phrase.item(terminal) as Name | Literal;
}

export function bracketed([group]: [Terminal]): Builder {
  return (phrase) => phrase.inner(group);
}

export function call([word, args]: [Terminal, Terminal]): Builder {
  return (phrase) => {
    const name = phrase.item(word) as Name;
    return { kind: 'call', name, args: phrase.item<Group>(args), source: name.source, offset: name.offset };
  };
}

/** `(a + b)(store 'York')` and `TOTAL(sales store)(store 'York')` become calls of QUAL. */
export function qualified([name, first, more]: [Terminal | null, Terminal, Terminal[]]): Builder {
  return (phrase) => {
    const head = (name ? [name, first] : [first]).map((terminal) => phrase.item<Item>(terminal));
    const groups = more.map((terminal) => phrase.item<Group>(terminal));
    const { source, offset } = head[0];
    const items = [...head, ...groups.flatMap((group) => group.items)];
    const args: Group = { kind: 'parentheses', items, source, offset, close: groups[groups.length - 1].close };
    return { kind: 'call', name: { kind: 'name', value: 'QUAL', text: 'QUAL', source, offset }, args, source, offset };
  };
}

export function tuple([terminal]: [Terminal]): Builder {
  return (phrase) => {
    const parts = phrase.item<Group>(terminal);
    return { kind: 'tuple', parts, source: parts.source, offset: parts.offset };
  };
}
