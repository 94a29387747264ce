import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { AGGREGATION_OPERATORS } from '../../planning/aggregation-operators.ts';
import { parseSelection, type Selection } from '../status/selection.ts';
import { type CommonSpecification, readClauses, readOperator, specificationParser } from './specification.ts';

export const AGGREGATION_WORDS = [...Object.keys(AGGREGATION_OPERATORS), 'NOAGG'];

/** An operator's full name from that name or its first three letters. */
export function aggregationWord(text: string): string | undefined {
  const word = text.trim().toUpperCase();
  return AGGREGATION_WORDS.find((known) => known === word || known.slice(0, 3) === word);
}

export interface AggregationArguments {
  skipsNA?: boolean;
  zeroDivisorIsNA?: boolean;
  overflowIsNA?: boolean;
  weights?: Syntax;
  naWeight?: Syntax;
}

/** Which totals the AGGREGATE command stores. */
export interface Precompute {
  readonly text: string;
  readonly select: Selection;
}

export interface RelationStatement {
  readonly relation: Name;
  /** Valuesets, or dimensions each with a value, that choose among the relation's hierarchies. */
  readonly choices: Syntax[];
  precompute?: Precompute;
  operator?: Syntax;
  parentAlias?: Name;
  /** As written, or as a text expression that holds them. */
  args?: AggregationArguments | Syntax;
  loadStatus?: Name;
}

export interface ModelStatement {
  readonly model: Name;
  readonly isStored: boolean;
}

export interface AggregationSpecification extends CommonSpecification {
  readonly steps: (RelationStatement | ModelStatement)[];
  precompute?: Precompute;
  indexes: boolean;
  cache?: string;
}

const yesOrNo = (cursor: Cursor): boolean => cursor.expect('YES', 'NO') === 'YES';

export function readAggregationArguments(cursor: Cursor): AggregationArguments {
  const args: AggregationArguments = {};
  readClauses(cursor, {
    NASKIP: () => Object.assign(args, { skipsNA: yesOrNo(cursor) }),
    DIVIDEBYZERO: () => Object.assign(args, { zeroDivisorIsNA: yesOrNo(cursor) }),
    DECIMALOVERFLOW: () => Object.assign(args, { overflowIsNA: yesOrNo(cursor) }),
    // AGGCOUNT always has its counts, so there is nothing to switch.
    COUNT: () => yesOrNo(cursor),
    WEIGHTBY() {
      if (cursor.accept('WNAFILL')) args.naWeight = cursor.expression();
      args.weights = cursor.expression();
    },
  });
  return args;
}

function readPrecompute(outer: Cursor): Precompute {
  const cursor = outer.acceptGroup('parentheses') ?? outer;
  const { mark, place } = cursor;
  if (cursor.at('AUTO') || cursor.peek(1)?.source.text[cursor.peek(1)?.offset ?? 0] === '%') {
    throw new DmlError('PRECOMPUTE AUTO and percentages are not supported', {
      place,
      fix: 'List the values or levels to store.',
    });
  }
  const select: Selection = cursor.accept('NA', 'NONE')
    ? () => new Int32Array(0)
    : parseSelection(cursor, ...RELATION_CLAUSES);
  if (cursor !== outer) cursor.end();
  return { text: cursor.textSince(mark), select };
}

const RELATION_CLAUSES = ['OPERATOR', 'PARENTALIAS', 'ARGS', 'LOAD_STATUS'];

function readRelation(cursor: Cursor): RelationStatement {
  const relation = cursor.name('a relation');
  const list = cursor.acceptGroup('parentheses');
  const statement: RelationStatement = { relation, choices: list?.expressions() ?? [] };
  list?.end();
  readClauses(cursor, {
    PRECOMPUTE: () => Object.assign(statement, { precompute: readPrecompute(cursor) }),
    OPERATOR() {
      statement.operator = readOperator(cursor, [
        ...AGGREGATION_WORDS,
        ...AGGREGATION_WORDS.map((word) => word.slice(0, 3)),
      ]);
    },
    PARENTALIAS: () => Object.assign(statement, { parentAlias: cursor.name('an alias') }),
    ARGS() {
      const { mark } = cursor;
      const args = readAggregationArguments(cursor);
      statement.args = cursor.mark > mark ? args : cursor.expression();
    },
    LOAD_STATUS() {
      const inside = cursor.group('parentheses');
      statement.loadStatus = inside.name('a valueset');
      inside.end();
    },
  });
  return statement;
}

const refuseStatement =
  (word: string) =>
  (cursor: Cursor): never => {
    throw new DmlError(`${word} DIMENSION is not supported`, {
      place: cursor.place,
      fix: 'Use AGGREGATE ... FROM a formula that applies TOTAL.',
    });
  };

export const parseAggregation = specificationParser<AggregationSpecification>(
  () => ({ pins: [], steps: [], indexes: true }),
  {
    RELATION: (cursor, { steps }) => void steps.push(readRelation(cursor)),
    MODEL(cursor, { steps }) {
      const model = cursor.name('a model');
      steps.push({ model, isStored: !cursor.accept('PRECOMPUTE') || cursor.expect('ALL', 'NA') === 'ALL' });
    },
    PRECOMPUTE(cursor, into) {
      into.precompute = readPrecompute(cursor);
    },
    AGGINDEX(cursor, into) {
      into.indexes = yesOrNo(cursor);
    },
    CACHE(cursor, into) {
      into.cache = cursor.accept('NOSTORE', 'NONE', 'STORE', 'SESSION', 'DEFAULT');
      cursor.accept('LEAF', 'NOLEAF');
      cursor.accept('NA', 'NONA');
    },
    BREAKOUT: refuseStatement('BREAKOUT'),
    DROP: refuseStatement('DROP'),
  },
);
