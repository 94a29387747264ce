// What follows REPORT, ROW and HEADING.
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { parseAxis } from '../commands/dimension-list.ts';
import type { Binder } from '../expression/binder.ts';
import { parseSelection, type Selection } from '../status/selection.ts';
import { ATTRIBUTE_WORDS, type Attribute, fullWord, takesArgument } from './attributes.ts';

interface Dressed {
  /** Its own, after those of the brackets and phrases around it. */
  readonly attributes: readonly Attribute[];
  readonly heading?: Syntax;
}

export interface ValueItem extends Dressed {
  readonly kind: 'value';
  /** Undefined for SKIP. */
  readonly syntax: Syntax | undefined;
  /** As typed. */
  readonly text: string;
}

export interface ListItem extends Dressed {
  readonly kind: 'list';
  readonly items: readonly Item[];
}

export interface AcrossItem extends Dressed {
  readonly kind: 'across';
  readonly labels: Labels;
  readonly selection: Selection | undefined;
  /** The label of IFNONE. */
  readonly otherwise: string | undefined;
  readonly body: Item;
}

export type Item = ValueItem | ListItem | AcrossItem;

/** What follows GROUP, DOWN or ACROSS: a dimension or a composite, or expressions that label one. */
export interface Labels extends Dressed {
  readonly place: Place;
  readonly axis?: ReturnType<typeof parseAxis>;
  readonly values: readonly ValueItem[];
}

export interface ReportSyntax {
  readonly words: ReadonlySet<string>;
  readonly groups: readonly { readonly labels: Labels; readonly subtotals: boolean }[];
  readonly down: Labels | undefined;
  readonly items: readonly Item[];
}

const REPORT_WORDS = ['NOHEAD', 'GRANDTOTALS', 'SUBTOTALS', 'ROWTOTALS'];

export function valuesOf(item: Item): ValueItem[] {
  return item.kind === 'value' ? [item] : item.kind === 'list' ? item.items.flatMap(valuesOf) : valuesOf(item.body);
}

function hasColon(cursor: Cursor): boolean {
  for (let ahead = 0, item = cursor.peek(); item; item = cursor.peek(++ahead)) {
    if (item.kind === 'symbol' && item.value === ':') return true;
  }
  return false;
}

/**
 * Keywords are not reserved, and users do call variables `c` or `width`. So a statement is read twice: without a binder
 * to check it, taking any word as an object's name where it could be one, and then with the names that are defined.
 */
class ItemReader {
  readonly words = new Set<string>();

  constructor(
    private readonly binder: Binder | undefined,
    private readonly inReport: boolean,
  ) {}

  items(cursor: Cursor, inherited: readonly Attribute[]): Item[] {
    const items: Item[] = [];
    while (!cursor.done) items.push(this.item(cursor, this.dress(cursor, inherited)));
    return items;
  }

  dress(cursor: Cursor, inherited: readonly Attribute[]): Dressed {
    const attributes = [...inherited];
    let heading: Syntax | undefined;
    while (cursor.peek(1)) {
      if (this.inReport && cursor.at(...REPORT_WORDS)) this.words.add(cursor.name().value);
      else if (this.inReport && cursor.at('HEADING') && this.isKeyword(cursor, true)) {
        cursor.take();
        heading = cursor.expression();
      } else if (cursor.at(...ATTRIBUTE_WORDS)) {
        const word = fullWord((cursor.peek() as Name).value);
        if (!this.isKeyword(cursor, takesArgument(word))) break;
        cursor.take();
        attributes.push({ word, argument: takesArgument(word) ? cursor.expression() : undefined });
      } else break;
    }
    return { attributes, heading };
  }

  item(cursor: Cursor, dressed: Dressed): Item {
    const list = cursor.acceptGroup('angles');
    if (list) {
      if (list.done) list.fail('an expression');
      return { ...dressed, kind: 'list', items: this.items(list, dressed.attributes) };
    }
    if (!(cursor.peek(1) && cursor.accept('ACROSS'))) return this.value(cursor, dressed);
    const labels = this.labels(cursor, { attributes: [] });
    const isBare = !hasColon(cursor) && (cursor.peek()?.kind === 'angles' || cursor.at(...ATTRIBUTE_WORDS));
    const selection = isBare || cursor.at(':') ? undefined : parseSelection(cursor, 'IFNONE');
    const otherwise = cursor.accept('IFNONE') && cursor.name('a label').value;
    if (!isBare && !cursor.accept(':')) cursor.fail('a colon to end the ACROSS phrase');
    if (this.inReport && cursor.peek(2) && cursor.at('DOWN', 'GROUP') && this.isKeyword(cursor, false)) {
      throw new DmlError('GROUP and DOWN come before ACROSS', {
        place: cursor.place,
        fix: 'Write REPORT DOWN rows ACROSS columns: expression.',
      });
    }
    return {
      ...dressed,
      kind: 'across',
      labels,
      selection,
      otherwise,
      body: this.item(cursor, this.dress(cursor, dressed.attributes)),
    };
  }

  labels(cursor: Cursor, dressed: Dressed): Labels {
    const { place } = cursor;
    const list = cursor.acceptGroup('angles');
    if (list) {
      if (list.done) list.fail('a dimension');
      return { ...dressed, place, values: this.items(list, dressed.attributes).flatMap(valuesOf) };
    }
    const sparse = cursor.peek(1)?.kind === 'angles' && cursor.at('SPARSE');
    if (sparse) return { ...dressed, place, axis: parseAxis(cursor), values: [] };
    return { ...dressed, place, values: [this.value(cursor, dressed)] };
  }

  /** Whether the word that is next is a keyword. Before a literal argument it is, whatever is defined. */
  isKeyword(cursor: Cursor, hasArgument: boolean): boolean {
    const next = cursor.peek(1)?.kind;
    if (hasArgument && (next === 'number' || next === 'text') && cursor.peek(2)) return true;
    return this.binder !== undefined && !this.isDefined(cursor.peek() as Name);
  }

  private isDefined(name: Name): boolean {
    return Boolean(this.binder?.scope?.(name) ?? this.binder?.session.catalog.find(name.value));
  }

  private value(cursor: Cursor, dressed: Dressed): ValueItem {
    const { mark } = cursor;
    const skips = cursor.at('SKIP') && this.isKeyword(cursor, false);
    if (skips) cursor.take();
    return { ...dressed, kind: 'value', syntax: skips ? undefined : cursor.expression(), text: cursor.textSince(mark) };
  }
}

export function readRow(cursor: Cursor, binder?: Binder): Item[] {
  return new ItemReader(binder, false).items(cursor, []);
}

export function readReport(cursor: Cursor, binder?: Binder): ReportSyntax {
  const reader = new ItemReader(binder, true);
  const { words } = reader;
  const groups: { labels: Labels; subtotals: boolean }[] = [];
  const items: Item[] = [];
  let down: Labels | undefined;
  do {
    const totalled = words.has('SUBTOTALS');
    const dressed = reader.dress(cursor, []);
    const { place } = cursor;
    const phrase = cursor.peek(2) && cursor.at('GROUP') && (items.length === 0 || reader.isKeyword(cursor, false));
    if (phrase && cursor.accept('GROUP')) {
      groups.push({ labels: reader.labels(cursor, dressed), subtotals: !totalled && words.delete('SUBTOTALS') });
    } else if (cursor.peek(1) && cursor.accept('DOWN')) {
      if (down)
        throw new DmlError('a report has only one DOWN phrase', {
          place,
          fix: 'For nested rows, write DOWN <outer inner>.',
        });
      down = reader.labels(cursor, dressed);
    } else items.push(reader.item(cursor, dressed));
  } while (!cursor.done);
  return { words, groups, down, items };
}

/** Checks the rest of a statement now, and gives what reads it once names are known. */
export function readLater<Read>(
  cursor: Cursor,
  read: (cursor: Cursor, binder?: Binder) => Read,
): (binder: Binder) => Read {
  const { mark } = cursor;
  read(cursor);
  return (binder) => {
    cursor.rewind(mark);
    return read(cursor, binder);
  };
}
