import { Dimension } from '../../cube/dimension.ts';
import type { Named, Property } from '../../cube/named.ts';
import { namesOf } from '../../cube/named.ts';
import {
  BOOLEAN,
  type Cell,
  DATE,
  DATETIME,
  type DataType,
  DECIMAL,
  fromUnits,
  isNA,
  isWhole,
  LONGINTEGER,
  NA,
  TEXT,
} from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { tokenize } from '../../language/lexer.ts';
import { type Catalog, dependenciesOf } from '../../workspace/catalog.ts';
import { Definition } from '../../workspace/definition.ts';
import { relates } from '../commands/annotations.ts';
import { attachedWorkspace } from '../commands/names.ts';
import { type Answer, answerCell, asLines } from '../expression/answer.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert } from '../expression/convert.ts';
import { compute, constant, derived, type Expr } from '../expression/expr.ts';
import { dimensionExpr } from '../expression/references.ts';
import { defaultRelation } from '../expression/related.ts';
import type { DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { ABSENT, dataName, FACTS, UNSUPPORTED } from './object-facts.ts';

/** A choice with its own argument read. `answer` gets that argument's text in upper case. */
interface Question {
  readonly type: DataType;
  readonly argument?: Expr;
  answer(object: Named, argument: string): Answer;
}

/**
 * An expression has one type, and a property any. The type is that of the properties that could be meant, and text
 * if those differ in kind. Setting a property binds all expressions again.
 */
function propertyQuestion(args: Arguments): Question {
  const { session, cursor } = args;
  const argument = args.text();
  const key = argument.constant ? String(argument.read()).toUpperCase() : undefined;
  const next = cursor.peek();
  const known = next?.kind === 'text' && !cursor.peek(1) && session.catalog.find(next.value.toUpperCase());
  const types = (known ? [known] : session.catalog.objects)
    .flatMap(({ properties }) => [...properties].filter(([name, { value }]) => (key ?? name) === name && !isNA(value)))
    .map(([, property]) => property.type);
  const all = (kind: DataType['kind']): boolean => types.length > 0 && types.every((one) => one.kind === kind);
  let type = all('boolean') ? BOOLEAN : TEXT;
  if (all('number')) type = types.every(isWhole) ? LONGINTEGER : DECIMAL;
  if (all('date')) type = types.every(({ name }) => name === DATE.name) ? DATE : DATETIME;
  const cellOf = ({ type: own, value }: Property): Cell => {
    if (typeof value === 'string' || isNA(value)) return value;
    if (type !== TEXT) return fromUnits(value, own);
    return own.kind === 'number' ? String(fromUnits(value, own)) : convert(session, constant(own, value), TEXT).read();
  };
  const answer = ({ properties }: Named, name: string): Answer => {
    const property = properties.get(name);
    return property && cellOf(property);
  };
  return { type, argument, answer };
}

/** The names in an object's text, and with `deep` those in the text of the objects that it names. */
export function wordsIn(catalog: Catalog, object: Named, deep: boolean): Set<string> {
  const words = new Set<string>();
  const objects = new Set([object]);
  for (const one of objects) {
    if (!(one instanceof Definition && one.body)) continue;
    for (const tokens of tokenize(one.body)) {
      for (const { kind, value } of tokens) {
        if (kind !== 'name') continue;
        words.add(value);
        const named = deep && catalog.find(value);
        if (named) objects.add(named);
      }
    }
  }
  return words;
}

function isBy(catalog: Catalog, object: Named, dimension: Named | undefined, deep: boolean): boolean {
  if (object.kind === 'aggmap') {
    const named = [...wordsIn(catalog, object, false)].map((word) => catalog.find(word));
    if (named.some((one) => one?.kind === 'relation' && isBy(catalog, one, dimension, deep))) return true;
  }
  return dimension !== undefined && (deep ? dependenciesOf([object]).slice(0, -1) : object.needs).includes(dimension);
}

function relationQuestion(args: Arguments): Question {
  const { catalog } = args.session;
  const query = args.cursor.expect('DEFINELIST', 'DIMLIST', 'ACTUAL', 'SPECIFIED');
  if (query === 'ACTUAL' || query === 'SPECIFIED') {
    const answer = (object: Named, name: string): Answer => {
      const other = catalog.find(name);
      if (!(object instanceof Dimension && other instanceof Dimension)) return undefined;
      const relation = defaultRelation(catalog, object, other) ?? defaultRelation(catalog, other, object);
      return query === 'ACTUAL' || relation?.preferred ? relation?.name : undefined;
    };
    return { type: TEXT, argument: args.text(), answer };
  }
  const answer = (object: Named): Answer =>
    catalog.variables
      .filter((relation) => relation.preferred && relates(relation, object))
      .flatMap(({ name, dimensions }) => (query === 'DIMLIST' ? [dimensions[0].name] : [dimensions[0].name, name]));
  return { type: TEXT, answer };
}

const QUESTIONS: Readonly<Record<string, (args: Arguments) => Question>> = {
  PROPERTY: propertyQuestion,
  HASPROPERTY: (args) => ({
    type: BOOLEAN,
    argument: args.text(),
    answer: ({ properties }, name) => properties.has(name),
  }),
  PROPERTYTYPE: (args) => ({
    type: TEXT,
    argument: args.text(),
    answer({ properties }, name) {
      const property = properties.get(name);
      return property && !isNA(property.value) ? dataName(property.type) : undefined;
    },
  }),
  ISBY(args) {
    const { catalog } = args.session;
    const deep = args.cursor.accept('RECURSIVE') !== undefined;
    return {
      type: BOOLEAN,
      argument: args.text(),
      answer: (object, name) => isBy(catalog, object, catalog.find(name), deep),
    };
  },
  REFERS(args) {
    const deep = args.cursor.accept('RECURSIVE') !== undefined;
    const answer = (object: Named, wanted: string): Answer => {
      const words = wordsIn(args.session.catalog, object, deep);
      return wanted.split('\n').filter((word) => words.has(word));
    };
    return { type: TEXT, argument: args.text(), answer };
  },
  RELATION: relationQuestion,
};

const SHORT_CHOICES: Readonly<Record<string, string>> = {
  PRP: 'PROPERTY',
  HASPRP: 'HASPROPERTY',
  PRPLIST: 'PROPERTYLIST',
  PRPTYPE: 'PROPERTYTYPE',
};

function readQuestion(args: Arguments): [string, Question] {
  const { cursor, session } = args;
  cursor.refuse(UNSUPPORTED.split(' '), 'is not supported by OBJ');
  const choices = [...Object.keys({ ...FACTS, ...QUESTIONS, ...SHORT_CHOICES }), ...ABSENT.split(' ')];
  const word = cursor.accept(...choices) ?? cursor.fail('a choice, such as TYPE, DATA or DIMS');
  const choice = SHORT_CHOICES[word] ?? word;
  if (choice === 'TRIGGER') cursor.accept('MAINTAIN', 'DELETE', 'PROPERTY', 'ASSIGN', 'BEFORE_UPDATE', 'AFTER_UPDATE');
  const fact = FACTS[choice];
  return [
    choice,
    QUESTIONS[choice]?.(args) ?? { type: fact?.type ?? TEXT, answer: (object) => fact?.of(object, session) },
  ];
}

function noSuchObject({ catalog }: Session, name: string): DmlError {
  return new DmlError(`${name} is not defined`, {
    fix: didYouMean(name, namesOf(catalog.objects)),
    errorName: 'UNDEFINED',
  });
}

const OBJ: DmlFunction = {
  name: 'OBJ',
  signature: [
    "OBJ(choice ['object'])",
    "OBJ(PROPERTY | HASPROPERTY | PROPERTYTYPE 'property' ['object'])",
    "OBJ(ISBY [RECURSIVE] 'dimension' ['object'])",
    "OBJ(REFERS [RECURSIVE] 'names' ['object'])",
    "OBJ(RELATION DEFINELIST | DIMLIST | ACTUAL 'dimension' | SPECIFIED 'dimension' ['object'])",
  ].join('\n'),
  help: `A fact about an object, or NA if it does not apply. With no object it is dimensioned by NAME. The choices are ${Object.keys(FACTS).join(', ')}.`,
  example: "SHOW OBJ(DIMS 'sales')",
  lacks: "the choices about Oracle's pages, indexes, caches, compiler and versions",
  bind(args) {
    const { session } = args;
    const { catalog, vocabulary } = session;
    const [choice, { type, argument = constant(TEXT, ''), answer }] = readQuestion(args);
    const subject = args.more ? args.text() : convert(session, dimensionExpr(catalog.names), TEXT);
    return compute(type, [subject, argument], (text: string, given: string) => {
      const name = text.trim().toUpperCase();
      const object = catalog.find(name);
      if (object) return answerCell(answer(object, given.toUpperCase()));
      if (vocabulary.options.has(name)) return choice === 'TYPE' ? 'OPTION' : NA;
      if (choice === 'AW' || choice === 'AWLIST') return NA;
      throw Object.assign(noSuchObject(session, name), { place: args.place });
    });
  },
};

const OBJLIST: DmlFunction = {
  name: 'OBJLIST',
  signature: "OBJLIST [('workspaces')]",
  help: 'The sorted names of the objects in the current workspace, or in those named one to a line.',
  example: 'SHOW OBJLIST',
  bind(args) {
    const { session, place } = args;
    const list = (names: readonly string[]): Cell => {
      const homes = names.map((text) =>
        attachedWorkspace(session, { ...place, kind: 'name', text, value: text.toUpperCase() }),
      );
      return asLines([...new Set(homes.flatMap(({ objects }) => [...objects.keys()]))].sort());
    };
    if (args.more) return compute(TEXT, [args.text()], (names: string) => list(names.split('\n')));
    return derived(TEXT, [], () => list([session.catalog.workspaces[0].name]));
  },
};

export const objectFunctions: Family = { title: 'Objects', functions: [OBJ, OBJLIST] };
