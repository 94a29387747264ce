import { Composite } from '../../cube/composite.ts';
import { Concat } from '../../cube/concat.ts';
import { AliasDimension } from '../../cube/dimension-kinds.ts';
import type { Named } from '../../cube/named.ts';
import { DECIMAL } from '../../cube/types.ts';
import { Valueset } from '../../cube/valueset.ts';
import { basesOf, Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Item, Name, Token } from '../../language/syntax.ts';
import { alreadyDefined, withArticle } from '../../workspace/catalog.ts';
import { Definition } from '../../workspace/definition.ts';
import type { Binder } from '../expression/binder.ts';
import { parseFormula } from '../expression/formula.ts';
import type { Action, Command } from '../records.ts';
import type { Session } from '../session.ts';
import { acceptDataType, acceptWidth } from './data-type.ts';
import { parseDimension, parseSurrogate } from './define-dimension.ts';
import { parseAxes } from './dimension-list.ts';
import { attachedWorkspace, checkName } from './names.ts';

const STORAGE_HINTS = ['BTREE', 'BTREE64', 'HASH', 'NOHASH', 'COMPRESSED', 'RANSPACE64', 'NOORDER'];

/** The clauses that may close a definition, in any order. */
class Closing {
  temporary = false;
  sessionOnly = false;
  workspace: Name | undefined;

  read(cursor: Cursor): void {
    for (const word of cursor.acceptEach('TEMP', 'TEMPORARY', 'PERMANENT', 'SESSION', 'AW', 'WITH', ...STORAGE_HINTS)) {
      if (word === 'SESSION') this.sessionOnly = true;
      else if (word === 'AW') this.workspace = cursor.name('a workspace');
      // Every variable can say how many leaves are behind a total, so asking for it changes nothing.
      else if (word === 'WITH') cursor.expect('AGGCOUNT', 'NULLTRACKING');
      else if (!STORAGE_HINTS.includes(word)) this.temporary = word !== 'PERMANENT';
    }
  }
}

/** Reads what follows `DEFINE name KIND`, and returns what makes the object. */
type Definer = (cursor: Cursor, closing: Closing) => (name: string, binder: Binder) => Named;

const DEFINERS: Readonly<Record<string, Definer>> = {
  VARIABLE(cursor, closing) {
    const leading = acceptDataType(cursor);
    const sized = leading && acceptWidth(cursor, leading);
    const axes = parseAxes(cursor);
    const declared = sized ?? acceptDataType(cursor);
    closing.read(cursor);
    const type = acceptWidth(cursor, declared ?? DECIMAL);
    if (cursor.peek()?.kind === 'parentheses') cursor.fail('dimensions between < and >');
    if (!declared && type === DECIMAL && cursor.atName()) cursor.fail('a data type, such as DECIMAL or TEXT');
    return (name, binder) => new Variable(name, type, axes(binder), binder.session);
  },
  DIMENSION: parseDimension,
  SURROGATE: parseSurrogate,
  RELATION(cursor) {
    const related = cursor.name('a dimension');
    const axes = parseAxes(cursor);
    return (name, binder) => new Variable(name, binder.dimension(related).type, axes(binder), binder.session);
  },
  COMPOSITE(cursor) {
    cursor.accept(...STORAGE_HINTS);
    const { place } = cursor;
    if (cursor.peek()?.kind !== 'angles') cursor.fail('<');
    const axes = parseAxes(cursor);
    return (name, binder) => {
      const bases = axes(binder).flatMap(basesOf);
      if (bases.length === 0) throw new DmlError('a composite needs dimensions', { place });
      return new Composite(name, bases, binder.session.journal);
    };
  },
  VALUESET(cursor) {
    const dimension = cursor.name('a dimension');
    const axes = parseAxes(cursor);
    return (name, binder) =>
      new Valueset(name, binder.dimension(dimension), axes(binder).flatMap(basesOf), binder.session.journal);
  },
  FORMULA: parseFormula,
  AGGMAP(cursor) {
    const axes = parseAxes(cursor);
    return (name, binder) => new Definition(name, 'aggmap', undefined, axes(binder).flatMap(basesOf));
  },
  MODEL: () => (name) => new Definition(name, 'model'),
  PROGRAM(cursor) {
    const type = acceptDataType(cursor);
    const dimension = !type && cursor.atName() && !cursor.at('AW', 'SESSION') ? cursor.name() : undefined;
    return (name, binder) => new Definition(name, 'program', dimension ? binder.dimension(dimension).type : type);
  },
};

const SHORT_KINDS: Readonly<Record<string, string>> = {
  VAR: 'VARIABLE',
  VRB: 'VARIABLE',
  DIM: 'DIMENSION',
  DMN: 'DIMENSION',
  REL: 'RELATION',
  RLT: 'RELATION',
  FRM: 'FORMULA',
  PRG: 'PROGRAM',
  MDL: 'MODEL',
  VLS: 'VALUESET',
};

function acceptKind(cursor: Cursor): string | undefined {
  const word = cursor.accept(...Object.keys(DEFINERS), ...Object.keys(SHORT_KINDS));
  return word && (SHORT_KINDS[word] ?? word);
}

/** The kind of object, and a cursor over the other clauses. The type may come first: `DEFINE n INTEGER DIMENSION`. */
function kindOf(cursor: Cursor): [string, Cursor] {
  const leading = acceptKind(cursor);
  if (leading) return [leading, cursor];
  const items: Item[] = [];
  let kind: string | undefined;
  while (!cursor.done) {
    const isTyped = items.length === 1 || (items.length === 2 && items[1].kind === 'parentheses');
    if (isTyped && (items[0] as Token).value !== 'AW') kind ??= acceptKind(cursor);
    if (!cursor.done) items.push(cursor.take());
  }
  const clauses = new Cursor(items, cursor.place);
  // Asking again lets a mistyped kind get its suggestion.
  return [kind ?? acceptKind(clauses) ?? 'VARIABLE', clauses];
}

/** Adds what `make` gives for a name, which may be `workspace!name`, to its workspace. */
export function defineObject(session: Session, name: Name, make: (name: string) => Named, workspace?: Name): void {
  const { catalog } = session;
  const bang = name.value.indexOf('!');
  if (bang >= 0 && workspace) throw new DmlError('the name already says which workspace', { place: workspace });
  const chosen = bang >= 0 ? { ...name, value: name.value.slice(0, bang) } : workspace;
  const home = chosen ? attachedWorkspace(session, chosen) : catalog.workspaces[0];
  const value = name.value.slice(bang + 1);
  checkName(session, { ...name, value });
  const taken = home.objects.get(value);
  if (taken) throw alreadyDefined(taken, name);
  const object = catalog.from(home, () => make(value));
  catalog.add(object, home);
  for (const need of object.needs) checkNeed(session, object, need);
}

/** Refuses to build an object on one that would not be there when its workspace is next attached. */
export function checkNeed({ catalog }: Session, object: Named, need: Named): void {
  if (need.name === '') return;
  const home = catalog.homeOf(need);
  if (!home) throw new DmlError(`no object can be defined over ${need.name}`);
  if (need.sessionOnly && !object.sessionOnly) {
    throw new DmlError(`${need.name} is a SESSION object, so ${object.name} must be one too`);
  }
}

/** An alias or a concat has no values of its own, so it is temporary just where its bases are. */
function isTemporary(object: Named, asked: boolean): boolean {
  if (object instanceof AliasDimension || object instanceof Concat) {
    if (!asked || object.needs.some(({ temporary }) => temporary))
      return object.needs.every(({ temporary }) => temporary);
    throw new DmlError(`${object.name} takes its values from others, so it cannot be TEMP unless they are`);
  }
  if (!asked || ['variable', 'relation', 'dimension', 'valueset', 'surrogate'].includes(object.kind)) return asked;
  throw new DmlError(`${withArticle(object.kind)} cannot be TEMP`, {
    fix: 'To leave it out of the file, write SESSION.',
  });
}

/** Reads what follows `DEFINE name`. */
export function parseDefinition(name: Name, cursor: Cursor): Action {
  cursor.refuse(['PARTITION', 'WORKSHEET']);
  if (cursor.at('ALLOCMAP')) {
    throw new DmlError('ALLOCMAP is a block that an aggmap holds, and no kind of object', {
      place: cursor.place,
      fix: `Write DEFINE ${name.value} AGGMAP, and then ALLOCMAP ... END.`,
    });
  }
  const [kind, clauses] = kindOf(cursor);
  const closing = new Closing();
  const make = DEFINERS[kind](clauses, closing);
  closing.read(clauses);
  clauses.end();
  const { temporary, sessionOnly, workspace } = closing;
  return (session) => {
    const made = (value: string): Named => {
      const object = make(value, session.binder);
      return Object.assign(object, { temporary: isTemporary(object, temporary), sessionOnly });
    };
    defineObject(session, name, made, workspace);
  };
}

export const DEFINE: Command = {
  name: 'DEFINE',
  abbreviations: ['DFN'],
  signature: [
    'DEFINE name DIMENSION TEXT [WIDTH n] | ID | INTEGER | NUMBER[(p, s)] | ALIASOF dimension',
    'DEFINE name DIMENSION DAY | [n] WEEK | [n] MONTH | QUARTER | YEAR [BEGINNING | ENDING phase]',
    'DEFINE name DIMENSION <dimension ...> | CONCAT(dimension ...) [UNIQUE]',
    'DEFINE name SURROGATE dimension TEXT | ID | INTEGER | NUMBER(p, s)',
    'DEFINE name [VARIABLE] [type] [<dimension ...>] [WIDTH n]',
    'DEFINE name RELATION dimension <dimension ...>',
    'DEFINE name COMPOSITE <dimension ...>',
    'DEFINE name VALUESET dimension [<dimension ...>]',
    'DEFINE name FORMULA expression | [type] [<dimension ...>]',
    'DEFINE name AGGMAP | MODEL | PROGRAM [type]',
    'DEFINE ... [TEMP] [AW workspace] [SESSION]',
  ].join('\n'),
  help: `Adds an object to the current workspace. A variable over SPARSE <dimension ...> takes memory only for the combinations that hold data. Of a TEMP object only the definition is saved, and of a SESSION object nothing. The storage hints ${STORAGE_HINTS.join(', ')} and WITH NULLTRACKING have no effect.`,
  example: 'DEFINE store DIMENSION TEXT\nDEFINE sales VARIABLE NUMBER(12, 2) <store>',
  lacks:
    'PARTITION TEMPLATE, WORKSHEET, dimensions of DATETIME values, and the time-zone, interval, RAW and ROWID types',
  parse: (cursor) => parseDefinition(cursor.name(), cursor),
};
