import { hierarchyDimension } from '../../cube/hierarchy.ts';
import { isNA, TEXT } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { acceptClauses } from '../../language/clauses.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Statement } from '../../language/reader.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import type { Definition } from '../../workspace/definition.ts';
import { considered, parseBody } from '../commands/objects.ts';
import { boundUnit, Units } from '../files/units.ts';
import type { Action, Command } from '../records.ts';
import type { Session } from '../session.ts';
import { aggregate } from './aggregate.ts';
import { parseAggregation } from './aggregation-specification.ts';
import { type AllocateClauses, allocate } from './allocate.ts';
import { parseAllocation } from './allocation-specification.ts';
import { AddedModels, readRequest } from './request.ts';
import { nameFrom } from './specification.ts';
import { SPREAD } from './spread.ts';
import { rollUpMap, selfRelations } from './totalling.ts';

function parseMapBody(type: 'AGGMAP' | 'ALLOCMAP', cursor: Cursor, statement: Statement): Action {
  const bodyOf = parseBody(cursor, statement);
  const check = type === 'AGGMAP' ? parseAggregation : parseAllocation;
  return (session) => {
    const map = considered<Definition>(session, 'aggmap');
    const body = bodyOf(session, map);
    check(body);
    session.journal.set(map, 'mapType', type);
    session.journal.set(map, 'body', body, session.catalog.touch);
  };
}

function parseDefault(cursor: Cursor): Action {
  const name = cursor.name('an aggmap');
  for (const word of ['AS', 'DEFAULT', 'FOR']) cursor.expect(word);
  const listed = cursor.expressions();
  return ({ binder, journal, catalog }) => {
    const property = { type: TEXT, value: binder.object(name, 'aggmap').name };
    const namesIn = (syntax: Syntax): Name[] => {
      const isList = syntax.kind !== 'name' || binder.bind(syntax).type.kind === 'text';
      if (!isList) return [syntax];
      const texts = binder.text(syntax).read();
      return (
        isNA(texts)
          ? []
          : String(texts)
              .trim()
              .split(/[\s,]+/)
      ).map((text) => nameFrom(text, syntax));
    };
    for (const variable of listed.flatMap(namesIn).map((each) => binder.object(each, 'variable'))) {
      journal.set(variable, 'properties', new Map(variable.properties).set('$AGGMAP', property), catalog.touch);
    }
  };
}

function parseAddedModel(cursor: Cursor, adds: boolean): Action {
  const model = cursor.name('a model');
  cursor.expect(adds ? 'TO' : 'FROM');
  const name = cursor.name('an aggmap');
  return (session) => {
    session.binder.object(model, 'model');
    session.state(AddedModels).change(session.binder.object(name, 'aggmap'), model, adds);
  };
}

const AGGMAP: Command = {
  name: 'AGGMAP',
  bodyParser: parseAggregation.statements,
  signature: [
    'AGGMAP ... END | AGGMAP text',
    '  RELATION relation [(valueset)] [PRECOMPUTE (values | AUTO | n%)] [OPERATOR operator] [PARENTALIAS alias] [ARGS ...] [LOAD_STATUS(valueset)]',
    '  PRECOMPUTE ALL | NA | AUTO | n%',
    "  MODEL model [PRECOMPUTE ALL | NA] | MEASUREDIM dimension | DIMENSION dimension 'value'",
    '  DROP DIMENSION dimension | BREAKOUT DIMENSION dimension BY relation ... [VALUES valueset | ALL] [OPERATOR operator] [ARGS ...]',
    'AGGMAP SET map AS DEFAULT FOR variable ...',
    'AGGMAP ADD model TO map | AGGMAP REMOVE model FROM map',
  ].join('\n'),
  help: 'Says how the aggmap being considered rolls data up: one RELATION for each hierarchy, in the order in which they apply. AGGROPS lists the operators; ARGS takes WEIGHTBY [WNAFILL n] weights, NASKIP, DIVIDEBYZERO and DECIMALOVERFLOW. A variable with a default map computes the totals that it does not store when they are read; with PRECOMPUTE AUTO or n%, AGGREGATE keeps the sets of totals that speed that up most for their size. DROP and BREAKOUT gather the detail that AGGREGATE takes FROM a variable of another shape, and CACHE NOLEAF keeps it from being stored. Otherwise CACHE, AGGINDEX and COUNT are storage hints, and are ignored.',
  example: 'DEFINE roll AGGMAP\nAGGMAP\nRELATION store.parent\nRELATION time.parent OPERATOR LAST\nEND',
  lacks: 'IGNORE in BREAKOUT DIMENSION',
  parse(cursor, statement) {
    const word = cursor.peek(1) && cursor.accept('SET', 'ADD', 'REMOVE');
    if (word === 'SET') return parseDefault(cursor);
    return word ? parseAddedModel(cursor, word === 'ADD') : parseMapBody('AGGMAP', cursor, statement);
  },
};

const ALLOCMAP: Command = {
  name: 'ALLOCMAP',
  bodyParser: parseAllocation.statements,
  signature: [
    'ALLOCMAP ... END | ALLOCMAP text',
    '  RELATION relation [(dimension value)] OPERATOR operator [NAOPERATOR operator] [REMOPERATOR operator] [ARGS ...]',
    '  VALUESET valueset [(valueset | dimension value)] OPERATOR operator ...',
    '  SOURCEVAL CURRENT | ZERO | NA | DEADLOCK SKIP | NOSKIP | CHILDLOCK DETECT | NODETECT',
    "  ERRORLOG [MAX n] [STOP] | ERRORMASK n ... | MEASUREDIM dimension | DIMENSION dimension 'value'",
  ].join('\n'),
  help: 'Says how the aggmap being considered spreads amounts down: one pass for each RELATION or VALUESET, in order. ALLOCOPS lists the operators; ARGS takes FLOOR, CEILING, MIN, MAX, NAHANDLE, ADD, PROTECT [NONORMALIZE] [WRITE] valueset and WEIGHTBY [ADD] [WEIGHTVAR] [WNAFILL n] weights.',
  example: 'DEFINE spread AGGMAP\nALLOCMAP\nRELATION store.parent OPERATOR PROPORTIONAL\nEND',
  parse: (cursor, statement) => parseMapBody('ALLOCMAP', cursor, statement),
};

const AGGREGATE: Command = {
  name: 'AGGREGATE',
  abbreviations: ['AGGR'],
  signature: 'AGGREGATE variable ... [USING map] [FROM source | FROMVAR names] [COUNTVAR variable ...]',
  help: 'Computes and stores the totals above the leaves in status. After a few cells have changed it redoes only their ancestors. FROM first fills the leaves from elsewhere; COUNTVAR stores how many leaves are behind each total. FORCEORDER and FUNCDATA are storage hints, and are ignored: the order written always holds, and nothing needs compiling.',
  example: 'AGGREGATE sales USING roll',
  lacks: 'PARTITION',
  parse(cursor) {
    const request = readRequest(cursor, false);
    return (session) => {
      for (const each of request.bind(session)) aggregate(session, each);
    };
  },
};

/** The parent relation of a variable's dimension, or of the first of its dimensions that has one. */
function usualRelation(session: Session, variable: Variable, over: Name | undefined): Variable {
  for (const dimension of over ? [session.binder.dimension(over)] : variable.dimensions) {
    const [relation] = selfRelations(session, dimension);
    if (relation) return relation;
  }
  throw new DmlError(`${over?.value ?? variable.name} has no parent relation to roll up`, { place: over });
}

const ROLLUP: Command = {
  name: 'ROLLUP',
  signature: 'ROLLUP variable [OVER dimension] [USING relation] [ACROSS dimension ...]',
  help: "Express's roll-up of one hierarchy: AGGREGATE with a single RELATION and SUM. ACROSS is a storage hint, and is ignored.",
  example: 'ROLLUP sales OVER store USING store.parent',
  extension: true,
  parse(cursor) {
    const name = cursor.name('a variable');
    const {
      OVER: over,
      USING: using,
      ACROSS: across = [],
    } = acceptClauses(cursor, {
      OVER: () => cursor.name('a dimension'),
      USING: () => cursor.name('a relation'),
      ACROSS: () => cursor.names('a dimension', 'OVER', 'USING'),
    });
    return (session) => {
      const { binder } = session;
      const variable = binder.object<Variable>(name, 'variable');
      const relation = using ? binder.object<Variable>(using, 'relation') : usualRelation(session, variable, over);
      if (over && binder.dimension(over) !== hierarchyDimension(relation)) {
        throw new DmlError(`${relation.name} is not a parent relation of ${over.value}`, { place: using });
      }
      for (const hint of across) binder.object(hint, 'dimension', 'composite');
      aggregate(session, { variable, map: rollUpMap(relation) });
    };
  },
};

const ALLOCATE: Command = {
  name: 'ALLOCATE',
  signature:
    'ALLOCATE source [SOURCE conjoint] [BASIS weights] [TARGET variable [TARGETLOG variable]] [USING map] [ERRORLOG file-unit] [HOLD condition]',
  help: 'Spreads amounts down hierarchies. The source is also the basis and the target unless others are given. Into an integer or NUMBER(p, s) target, the shares add up exactly. HOLD locks the cells for which its condition is true. SOURCE hands down the cells that a conjoint lists, one after another. ACROSS after BASIS is a storage hint, and is ignored.',
  example: "budget(store 'Total') = 50000\nALLOCATE budget BASIS sales USING spread",
  lacks: 'a relation as TARGETLOG',
  parse(cursor) {
    const source = cursor.name('a variable');
    const variable = (): Name => cursor.name('a variable');
    const clauses = acceptClauses(cursor, {
      SOURCE: () => cursor.name('a conjoint'),
      BASIS: variable,
      ACROSS: () => cursor.name('a dimension'),
      TARGET: variable,
      TARGETLOG: variable,
      USING: () => cursor.name('an aggmap'),
      ERRORLOG: () => boundUnit(cursor.expression()),
      HOLD: () => cursor.expression(),
    });
    const { SOURCE: changed, BASIS: basis, TARGET: target, TARGETLOG: targetLog, USING: using, HOLD: hold } = clauses;
    const { ACROSS: across, ERRORLOG: errorLog } = clauses;
    const syntax: AllocateClauses = { source, changed, basis, target, targetLog, using, hold };
    return (session) => {
      if (across) session.binder.object(across, 'dimension', 'composite');
      allocate(session, syntax, errorLog && session.state(Units).lineWriter(errorLog(session)));
    };
  },
};

export const AGGMAP_COMMANDS: readonly Command[] = [AGGREGATE, ALLOCATE, AGGMAP, ALLOCMAP, ROLLUP, SPREAD];
