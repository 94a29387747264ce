// The actions and attributes of FILEREAD and FILEVIEW, as they are written.
import type { DataType } from '../../cube/types.ts';
import type { Axis } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import { Cursor } from '../../language/cursor.ts';
import { type Item, isGroup, type Name, type Syntax } from '../../language/syntax.ts';
import { parseTarget } from '../assignment.ts';
import { acceptDataType } from '../commands/data-type.ts';
import { parseUsedAxis } from '../commands/dimension-list.ts';
import type { Binder } from '../expression/binder.ts';
import { parseSelection, type Selection } from '../status/selection.ts';

const VALUED = {
  COLUMN: 'start',
  COL: 'start',
  FIELD: 'start',
  FLD: 'start',
  SPACE: 'space',
  SP: 'space',
  WIDTH: 'width',
  W: 'width',
  SCALE: 'scale',
  LSET: 'prefix',
  RSET: 'suffix',
  NAVALUE: 'naValue',
  NASPELL: 'naSpell',
  ZSPELL: 'zeroSpell',
  YESSPELL: 'yesSpell',
  NOSPELL: 'noSpell',
} as const;

const CHOICES = {
  handling: ['MATCH', 'APPEND', 'ASSIGN'],
  format: ['SYMBOLIC', 'BINARY', 'PACKED'],
  translation: ['TRANSLATE', 'NOTRANSLATE'],
  punch: ['ZPUNCH', 'ZPUNCHL'],
  strip: ['STRIP', 'NOSTRIP', 'LSTRIP', 'RSTRIP'],
  zeroFill: ['ZEROFILL'],
} as const;

export type Attributes = { [Key in (typeof VALUED)[keyof typeof VALUED]]?: Syntax } & {
  -readonly [Key in keyof typeof CHOICES]?: (typeof CHOICES)[Key][number];
} & {
  /** What the field is converted to. A raw date is a count of days. */
  type?: DataType | 'VNF' | 'RAW DATE';
  /** Where APPEND puts a new value. */
  place?: { readonly word: 'FIRST' | 'LAST' | 'BEFORE' | 'AFTER'; readonly value?: Syntax };
};

export type FieldAction = { readonly attributes: Attributes } & (
  | { readonly kind: 'store'; readonly target: Syntax; readonly source?: Syntax }
  | { readonly kind: 'tuple'; readonly axis: (binder: Binder) => Axis; readonly bases: readonly FieldAction[] }
  | { readonly kind: 'group'; readonly actions: readonly FieldAction[] }
  | { readonly kind: 'across'; readonly dimension: Name; readonly selection?: Selection; readonly action: FieldAction }
  | { readonly kind: 'if'; readonly condition: Syntax; readonly yes: FieldAction; readonly no?: FieldAction }
  | {
      readonly kind: 'select';
      readonly control: Syntax;
      readonly cases: readonly (readonly [Syntax, FieldAction])[];
      readonly otherwise?: FieldAction;
    }
);

const MAX_ACTION_DEPTH = 200;

/** `isTaken` says whether a word names an object, so that a dimension called ID or DATE is not read as an attribute. */
export class FieldParser {
  readonly actions: FieldAction[];
  /** The attributes that were written just before a VALUE, by the offset of that word. */
  readonly valueAttributes = new Map<number, Attributes>();
  private depth = 0;

  constructor(
    items: readonly Item[],
    private readonly ending: Place,
    private readonly isTaken: (name: Name) => boolean,
  ) {
    this.actions = this.list(new Cursor(this.withoutValueAttributes(items), ending));
  }

  /** The grammar of expressions has no attributes, so those of each VALUE are taken out first. */
  private withoutValueAttributes(items: readonly Item[]): Item[] {
    const cursor = new Cursor(items, this.ending);
    const kept: Item[] = [];
    for (let index = 0; index < items.length; index++) {
      cursor.rewind(index);
      const attributes = this.tryAttributes(cursor);
      if (cursor.mark > index && attributes && cursor.at('VALUE') && !isEquals(cursor.peek(1))) {
        index = cursor.mark;
        this.valueAttributes.set(items[index].offset, attributes);
      }
      const item = items[index];
      kept.push(isGroup(item) ? { ...item, items: this.withoutValueAttributes(item.items) } : item);
    }
    return kept;
  }

  private tryAttributes(cursor: Cursor): Attributes | undefined {
    // VALUE can also be an object's name, and then its attributes are its action's.
    if (cursor.atName() && this.isTaken({ ...(cursor.peek() as Name), value: 'VALUE' })) return undefined;
    try {
      return this.attributes(cursor);
    } catch (error) {
      if (error instanceof DmlError) return undefined;
      throw error;
    }
  }

  private attributes(cursor: Cursor): Attributes {
    const attributes: Attributes = {};
    while (cursor.atName()) {
      const [word, next] = [cursor.peek() as Name, cursor.peek(1)];
      const beforeLiteral = next?.kind === 'number' || next?.kind === 'text';
      if (!next || isEquals(next) || (!beforeLiteral && this.isTaken(word))) break;
      if (!this.attribute(cursor, attributes)) break;
    }
    return attributes;
  }

  private attribute(cursor: Cursor, attributes: Attributes): boolean {
    const valued = cursor.accept(...(Object.keys(VALUED) as (keyof typeof VALUED)[]));
    if (valued) {
      attributes[VALUED[valued]] = cursor.expression();
      return true;
    }
    for (const [key, words] of Object.entries(CHOICES)) {
      const choice = cursor.accept(...words);
      if (!choice) continue;
      Object.assign(attributes, { [key]: choice });
      const word = choice === 'APPEND' ? cursor.accept('FIRST', 'LAST', 'BEFORE', 'AFTER') : undefined;
      if (word)
        attributes.place = { word, value: word === 'BEFORE' || word === 'AFTER' ? cursor.expression() : undefined };
      return true;
    }
    const type = acceptFieldType(cursor);
    if (type) attributes.type = type;
    return type !== undefined;
  }

  private list(cursor: Cursor, closer?: string): FieldAction[] {
    const actions: FieldAction[] = [];
    while (!cursor.done && !(closer && cursor.at(closer))) actions.push(this.action(cursor));
    if (closer) cursor.expect(closer);
    return actions;
  }

  private action(cursor: Cursor): FieldAction {
    if (++this.depth > MAX_ACTION_DEPTH) {
      throw new DmlError(`actions may nest at most ${MAX_ACTION_DEPTH} deep`, { place: cursor.place });
    }
    const action = this.actionWith(cursor, this.attributes(cursor));
    this.depth--;
    return action;
  }

  private actionWith(cursor: Cursor, attributes: Attributes): FieldAction {
    const group = cursor.acceptGroup('angles');
    if (group) return { kind: 'group', attributes, actions: this.list(group) };
    const otherwise = (): FieldAction | undefined => (cursor.accept('ELSE') ? this.action(cursor) : undefined);
    switch (isEquals(cursor.peek(1)) ? undefined : cursor.accept('NULL', 'DO', 'IF', 'SELECT', 'ACROSS')) {
      case 'NULL':
        return { kind: 'group', attributes, actions: [] };
      case 'DO':
        return { kind: 'group', attributes, actions: this.list(cursor, 'DOEND') };
      case 'IF': {
        const condition = cursor.expression();
        cursor.expect('THEN');
        return { kind: 'if', attributes, condition, yes: this.action(cursor), no: otherwise() };
      }
      case 'SELECT': {
        const control = cursor.expression();
        const cases: [Syntax, FieldAction][] = [];
        while (cursor.accept('WHEN')) cases.push([cursor.expression(), this.action(cursor)]);
        return { kind: 'select', attributes, control, cases, otherwise: otherwise() };
      }
      case 'ACROSS': {
        const dimension = cursor.name('a dimension');
        const selection = cursor.at(':') ? undefined : parseSelection(cursor);
        cursor.expect(':');
        return { kind: 'across', attributes, dimension, selection, action: this.action(cursor) };
      }
      default:
        return this.assignment(cursor, attributes);
    }
  }

  private assignment(cursor: Cursor, attributes: Attributes): FieldAction {
    const isSparse = cursor.at('SPARSE') && cursor.peek(1)?.kind === 'angles';
    if (isSparse || (isEquals(cursor.peek(1)) && cursor.peek(2)?.kind === 'angles')) {
      const axis = parseUsedAxis(cursor);
      cursor.expect('=');
      return { kind: 'tuple', attributes, axis, bases: this.list(cursor.group('angles')) };
    }
    const target = parseTarget(cursor);
    return { kind: 'store', attributes, target, source: cursor.accept('=') ? cursor.expression() : undefined };
  }
}

function acceptFieldType(cursor: Cursor): Attributes['type'] {
  if (!cursor.accept('RAW')) return cursor.accept('VNF') ?? acceptDataType(cursor);
  cursor.expect('DATE');
  return 'RAW DATE';
}

function isEquals(item: Item | undefined): boolean {
  return item?.kind === 'symbol' && item.value === '=';
}
