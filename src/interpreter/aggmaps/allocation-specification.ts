import { SPREAD_OPERATORS, type SpreadMethod } from '../../kernels/spread.ts';
import { acceptClauses } from '../../language/clauses.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Group, Name, Syntax } from '../../language/syntax.ts';
import { parseInteger } from '../commands/data-type.ts';
import type { Weighting } from './operands.ts';
import { type CommonSpecification, readOperator, specificationParser } from './specification.ts';

export const FALLBACK_WORDS = ['HFIRST', 'HLAST', 'HEVEN'] as const;
export const REMAINDER_WORDS = ['FIRST', 'LAST', 'HFIRST', 'HLAST', 'MIN', 'MAX', 'NONE'] as const;

/** A RELATION or VALUESET statement. */
export interface PassStatement {
  readonly kind: 'relation' | 'valueset';
  readonly name: Name;
  qualifiers?: Group;
  operator?: Syntax;
  fallback?: Syntax;
  remainder?: Syntax;
  parentAlias?: Name;
  naHandling?: SpreadMethod['naHandling'];
  readonly bounds: Partial<Record<'FLOOR' | 'CEILING' | 'MIN' | 'MAX', Syntax>>;
  /** How a share joins the target's value: added (1), subtracted (-1), or in its place (0). */
  sign?: number;
  protection?: { readonly values: Name; readonly handsDown: boolean; readonly normalizes: boolean };
  weighting?: Weighting & { readonly adds: boolean };
}

export interface AllocationSpecification extends CommonSpecification {
  readonly passes: PassStatement[];
  sourceValue: 'CURRENT' | 'ZERO' | 'NA';
  skipsDeadlocks: boolean;
  detectsChildLocks: boolean;
  mostLogged: number;
  stopsWhenLogIsFull: boolean;
  readonly masked: number[];
}

function readArguments(cursor: Cursor, pass: PassStatement): void {
  const protect = (handsDown: boolean) => (): void => {
    const words = new Set<string | undefined>([0, 1].map(() => cursor.accept('NONORMALIZE', 'READWRITE', 'WRITE')));
    pass.protection = {
      values: cursor.name('a valueset'),
      handsDown: handsDown || words.has('WRITE'),
      normalizes: !words.has('NONORMALIZE'),
    };
  };
  const bounds = (['FLOOR', 'CEILING', 'MIN', 'MAX'] as const).map((word) => [
    word,
    () => Object.assign(pass.bounds, { [word]: cursor.expression() }),
  ]);
  acceptClauses(cursor, {
    ...Object.fromEntries(bounds),
    NAHANDLE: () => Object.assign(pass, { naHandling: cursor.expect('IGNORE', 'CONSIDER', 'PREFER') }),
    ADD: () => Object.assign(pass, { sign: 1 }),
    ADDT: () => Object.assign(pass, { sign: cursor.accept('TRUE', 'FALSE') === 'FALSE' ? -1 : 1 }),
    ASSIGN: () => Object.assign(pass, { sign: 0 }),
    PROTECT: protect(false),
    PROTECTRW: protect(false),
    PROTECTW: protect(true),
    WEIGHTBY() {
      const adds = cursor.accept('ADD', 'MULTIPLY') === 'ADD';
      const isNamed = cursor.accept('WEIGHTVAR') !== undefined;
      const readFill = (): Syntax | undefined => (cursor.accept('WNAFILL') ? cursor.expression() : undefined);
      const [before, weights, after] = [readFill(), cursor.expression(), readFill()];
      pass.weighting = { weights, adds, isNamed, naWeight: before ?? after };
    },
  });
}

function readPass(kind: PassStatement['kind']): (cursor: Cursor, into: AllocationSpecification) => void {
  return (cursor, { passes }) => {
    const pass: PassStatement = { kind, name: cursor.name(`a ${kind}`), bounds: {} };
    if (cursor.peek()?.kind === 'parentheses') pass.qualifiers = cursor.take() as Group;
    acceptClauses(cursor, {
      OPERATOR: () => Object.assign(pass, { operator: readOperator(cursor, SPREAD_OPERATORS) }),
      NAOPERATOR: () => Object.assign(pass, { fallback: readOperator(cursor, SPREAD_OPERATORS) }),
      REMOPERATOR: () => Object.assign(pass, { remainder: readOperator(cursor, REMAINDER_WORDS) }),
      ...(kind === 'relation' && { PARENTALIAS: () => Object.assign(pass, { parentAlias: cursor.name('an alias') }) }),
      ARGS: () => readArguments(cursor, pass),
    });
    if (!pass.operator) cursor.fail('OPERATOR');
    passes.push(pass);
  };
}

export const parseAllocation = specificationParser<AllocationSpecification>(
  () => ({
    pins: [],
    passes: [],
    sourceValue: 'CURRENT',
    skipsDeadlocks: false,
    detectsChildLocks: false,
    mostLogged: Infinity,
    stopsWhenLogIsFull: false,
    masked: [],
  }),
  {
    RELATION: readPass('relation'),
    VALUESET: readPass('valueset'),
    SOURCEVAL(cursor, into) {
      into.sourceValue = cursor.expect('CURRENT', 'ZERO', 'NA');
    },
    DEADLOCK(cursor, into) {
      into.skipsDeadlocks = cursor.accept('SKIP', 'NOSKIP') === 'SKIP';
    },
    CHILDLOCK(cursor, into) {
      into.detectsChildLocks = cursor.accept('DETECT', 'NODETECT') === 'DETECT';
    },
    ERRORLOG(cursor, into) {
      into.mostLogged = cursor.accept('UNLIMITED', 'MAX') === 'MAX' ? parseInteger(cursor) : Infinity;
      into.stopsWhenLogIsFull = cursor.accept('STOP', 'NOSTOP') === 'STOP';
    },
    ERRORMASK(cursor, { masked }) {
      do masked.push(parseInteger(cursor));
      while (!cursor.done);
    },
  },
);
