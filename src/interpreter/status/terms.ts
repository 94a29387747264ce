// The syntax of a selection: a row of terms. What a name in it means is decided when it is bound.
import type { Cursor } from '../../language/cursor.ts';
import { isOperatorWord, startsExpression } from '../../language/expression.ts';
import type { Item, Name, Syntax } from '../../language/syntax.ts';
import { parseList } from './value-list.ts';

/** A relation, perhaps with qualifiers, then values, then a row for each QUALIFY that starts with a dimension. */
export interface RelationSyntax {
  readonly reference: Syntax;
  readonly values: readonly Term[];
  readonly qualifications: readonly (readonly [Name, readonly Term[]])[];
}

const KIN = ['PARENTS', 'CHILDREN', 'SIBLINGS', 'ANCESTORS', 'DESCENDANTS', 'HIERARCHY'] as const;
const ENDS = ['TOPANCESTORS', 'TOPANC', 'BOTTOMDESCENDANTS', 'BOTTOMDESC'] as const;
const HIERARCHY_FLAGS = ['INVERTED', 'NOORIGIN'] as const;
const HIERARCHY_SETTINGS = ['SKIP', 'DEPTH', 'RUN'] as const;

export const FAMILY_WORDS: readonly string[] = [...KIN, ...ENDS];

export interface FamilyTerm {
  readonly kind: 'family';
  readonly word: (typeof KIN)[number] | (typeof ENDS)[number];
  readonly flags: readonly (typeof HIERARCHY_FLAGS)[number][];
  readonly settings: Partial<Record<'DISTANCE' | (typeof HIERARCHY_SETTINGS)[number], Syntax>>;
  readonly relation: RelationSyntax;
}

export interface RankTerm {
  readonly kind: 'TOP' | 'BOTTOM';
  readonly amount: Syntax;
  readonly measure: 'BASEDON' | 'PERCENTOF';
  readonly criterion: Syntax;
}

export type Term =
  | { readonly kind: 'ALL' | 'STATUS' | 'NULL' }
  | { readonly kind: 'value' | 'FIRST' | 'LAST' | 'POSLIST' | 'NOCONVERT'; readonly syntax: Syntax }
  | { readonly kind: 'range' | 'NTH'; readonly first: Syntax; readonly last: Syntax }
  | { readonly kind: 'RELATION' | 'LEVELREL'; readonly relation: RelationSyntax }
  | RankTerm
  | FamilyTerm;

function wordOf(item: Item | undefined): string {
  return item?.kind === 'name' ? item.value : '';
}

/** One term or more, up to any of the keywords. */
export function parseTerms(cursor: Cursor, until: readonly string[]): Term[] {
  // Lists have no limit here, so the word that lifts it has nothing to do.
  cursor.accept('LONGLIST');
  return [...parseTerm(cursor, until), ...moreTerms(cursor, until)];
}

export function moreTerms(cursor: Cursor, until: readonly string[]): Term[] {
  const terms: Term[][] = [];
  while (cursor.atExpression() && !cursor.at(...until)) terms.push(parseTerm(cursor, until));
  return terms.flat();
}

/** A word is a keyword only where what follows fits it, so `status EQ 'Open'` and `first TO last` name objects. */
function acceptKeyword(cursor: Cursor): string | undefined {
  const next = cursor.peek(1);
  const word = wordOf(next);
  if (word === 'TO' || (isOperatorWord(word) && !startsExpression(next))) return undefined;
  if (['USING', 'DISTANCE', ...HIERARCHY_FLAGS, ...HIERARCHY_SETTINGS].includes(word)) {
    const family = cursor.accept(...FAMILY_WORDS);
    if (family) return family;
  }
  if (next?.kind === 'name' && cursor.at('USING')) return 'CHILDREN';
  const lone = next?.kind === 'parentheses' ? undefined : cursor.accept('ALL', 'STATUS', 'NULL');
  if (lone || !startsExpression(next) || word === 'IFNONE') return lone;
  return cursor.accept('FIRST', 'LAST', 'NTH', 'TOP', 'BOTTOM', 'POSLIST', 'NOCONVERT', 'RELATION', 'LEVELREL');
}

function parseTerm(cursor: Cursor, until: readonly string[]): Term[] {
  const kind = acceptKeyword(cursor);
  switch (kind) {
    case undefined: {
      const first = cursor.atExpression() ? cursor.expression() : cursor.fail('values, a condition or ALL');
      return [
        cursor.accept('TO') ? { kind: 'range', first, last: cursor.expression() } : { kind: 'value', syntax: first },
      ];
    }
    case 'ALL':
    case 'STATUS':
    case 'NULL':
      return [{ kind }];
    case 'FIRST':
    case 'LAST':
    case 'POSLIST':
      return [{ kind, syntax: cursor.expression() }];
    case 'NOCONVERT':
      return [{ kind, syntax: parseList(cursor) }];
    case 'NTH': {
      const terms: Term[] = [];
      do {
        const first = cursor.expression();
        terms.push({ kind, first, last: cursor.accept('TO') ? cursor.expression() : first });
      } while (cursor.atExpression() && !cursor.at(...until) && !atKeyword(cursor));
      return terms;
    }
    case 'TOP':
    case 'BOTTOM': {
      const amount = cursor.expression();
      return [{ kind, amount, measure: cursor.expect('BASEDON', 'PERCENTOF'), criterion: cursor.expression() }];
    }
    case 'RELATION':
    case 'LEVELREL':
      return [{ kind, relation: parseRelation(cursor, until) }];
    default:
      return [parseFamily(cursor, kind as FamilyTerm['word'], until)];
  }
}

function atKeyword(cursor: Cursor): boolean {
  const { mark } = cursor;
  const keyword = acceptKeyword(cursor);
  cursor.rewind(mark);
  return keyword !== undefined;
}

function parseFamily(cursor: Cursor, word: FamilyTerm['word'], until: readonly string[]): FamilyTerm {
  const flags: FamilyTerm['flags'][number][] = [];
  const settings: FamilyTerm['settings'] = {};
  if ((word === 'ANCESTORS' || word === 'DESCENDANTS') && cursor.accept('DISTANCE')) {
    settings.DISTANCE = cursor.expression();
  }
  while (word === 'HIERARCHY' && cursor.at(...HIERARCHY_FLAGS, ...HIERARCHY_SETTINGS)) {
    const setting = cursor.accept(...HIERARCHY_SETTINGS);
    if (setting) settings[setting] = cursor.expression();
    else flags.push(cursor.expect(...HIERARCHY_FLAGS));
  }
  cursor.expect('USING');
  return { kind: 'family', word, flags, settings, relation: parseRelation(cursor, until) };
}

function parseRelation(cursor: Cursor, until: readonly string[]): RelationSyntax {
  if (cursor.peek(1)?.kind === 'name') cursor.accept('RELATION');
  const reference = cursor.atName() ? parseList(cursor) : cursor.fail('a relation');
  const stops = [...until, 'QUALIFY'];
  const values = moreTerms(cursor, stops);
  const qualifications: [Name, Term[]][] = [];
  while (cursor.accept('QUALIFY')) qualifications.push([cursor.name('a dimension'), moreTerms(cursor, stops)]);
  return { reference, values, qualifications };
}
