import { NO_SLOTS } from '../../cube/slot-lists.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { acceptClauses } from '../../language/clauses.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { AGGREGATION_OPERATORS } from '../../planning/aggregation-operators.ts';
import { parseSelection, type Selection } from '../status/selection.ts';
import { type CommonSpecification, readOperator, specificationParser } from './specification.ts';

export const AGGREGATION_WORDS = [...Object.keys(AGGREGATION_OPERATORS), 'NOAGG'];

/** An operator's full name from that name, its first three letters, or the two by which Express knew it. */
export function aggregationWord(text: string): string | undefined {
  const word = text.trim().toUpperCase();
  return AGGREGATION_WORDS.find((known) =>
    [known, known.slice(0, 3), known.startsWith('WM') ? known : known.slice(0, 2)].includes(word),
  );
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
  /** The share of all totals that may go into sets of the engine's choosing. `select` then picks none. */
  readonly share?: number | 'auto';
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

/** DROP DIMENSION, or BREAKOUT DIMENSION if it has relations. */
export interface DetailStatement {
  readonly dimension: Name;
  relations?: Name[];
  values?: Name | 'ALL';
  operator?: Syntax;
  args?: AggregationArguments;
}

export interface AggregationSpecification extends CommonSpecification {
  readonly steps: (RelationStatement | ModelStatement)[];
  precompute?: Precompute;
  indexes: boolean;
  cache?: string;
  readonly details: DetailStatement[];
  /** CACHE NOLEAF: leaves that come FROM elsewhere are not stored. */
  dropsLeaves?: boolean;
}

const yesOrNo = (cursor: Cursor): boolean => cursor.expect('YES', 'NO') === 'YES';

export function readAggregationArguments(cursor: Cursor): AggregationArguments {
  const args: AggregationArguments = {};
  acceptClauses(cursor, {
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

function readShare(cursor: Cursor): Precompute['share'] {
  if (cursor.accept('AUTO')) return 'auto';
  const [number, sign] = [cursor.peek(), cursor.peek(1)];
  if (number?.kind !== 'number' || sign?.kind !== 'symbol' || sign.value !== '%') return undefined;
  const percent = Number(number.value);
  if (!(percent <= 100)) throw new DmlError('PRECOMPUTE takes from 0% to 100%', { place: number });
  cursor.take();
  cursor.take();
  return percent / 100;
}

function readPrecompute(outer: Cursor): Precompute {
  const cursor = outer.acceptGroup('parentheses') ?? outer;
  const { mark } = cursor;
  const share = readShare(cursor);
  let select: Selection = (_, { members }) => (share === 1 ? members.order : NO_SLOTS);
  if (share === undefined && !cursor.accept('NA', 'NONE')) select = parseSelection(cursor, ...RELATION_CLAUSES);
  if (cursor !== outer) cursor.end();
  return { text: cursor.textSince(mark), select, share: share === 0 || share === 1 ? undefined : share };
}

function readAggregationOperator(cursor: Cursor): Syntax {
  return readOperator(
    cursor,
    AGGREGATION_WORDS.flatMap((word) => [word, word.slice(0, 3)]),
  );
}

const RELATION_CLAUSES = ['OPERATOR', 'PARENTALIAS', 'ARGS', 'LOAD_STATUS'];

function readRelation(cursor: Cursor): RelationStatement {
  const relation = cursor.name('a relation');
  const list = cursor.acceptGroup('parentheses');
  const statement: RelationStatement = { relation, choices: list?.expressions() ?? [] };
  list?.end();
  acceptClauses(cursor, {
    PRECOMPUTE: () => Object.assign(statement, { precompute: readPrecompute(cursor) }),
    OPERATOR: () => Object.assign(statement, { operator: readAggregationOperator(cursor) }),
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

const readDetail =
  (breaksOut: boolean) =>
  (cursor: Cursor, { details }: AggregationSpecification): void => {
    cursor.expect('DIMENSION');
    const statement: DetailStatement = { dimension: cursor.name('a dimension') };
    if (breaksOut) {
      cursor.expect('BY');
      statement.relations = cursor.names('a relation', 'OPERATOR', 'ARGS', 'VALUES', 'IGNORE');
      cursor.refuse(['IGNORE']);
    }
    acceptClauses(cursor, {
      VALUES: () => Object.assign(statement, { values: cursor.accept('ALL') ?? cursor.name('a valueset') }),
      OPERATOR: () => Object.assign(statement, { operator: readAggregationOperator(cursor) }),
      ARGS: () => Object.assign(statement, { args: readAggregationArguments(cursor) }),
    });
    if (statement.args?.overflowIsNA)
      throw new DmlError('DECIMALOVERFLOW YES is not supported in DROP or BREAKOUT', { place: statement.dimension });
    details.push(statement);
  };

export const parseAggregation = specificationParser<AggregationSpecification>(
  () => ({ pins: [], steps: [], details: [], indexes: true }),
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
      into.dropsLeaves = cursor.accept('LEAF', 'NOLEAF') === 'NOLEAF';
      cursor.accept('NA', 'NONA');
    },
    BREAKOUT: readDetail(true),
    DROP: readDetail(false),
  },
);
