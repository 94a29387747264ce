// The three ways to call a program: as a command, with CALL, and as a function.

import { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { type Cell, type DataType, INTEGER, NA, NA_TYPE, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import { Cursor } from '../../language/cursor.ts';
import { type Statement, textOf } from '../../language/reader.ts';
import { endOf, type Name, type Syntax, type Token } from '../../language/syntax.ts';
import type { Definition } from '../../workspace/definition.ts';
import type { Arguments } from '../expression/arguments.ts';
import type { Binder } from '../expression/binder.ts';
import { convert } from '../expression/convert.ts';
import { constant, derived, type Expr, volatile } from '../expression/expr.ts';
import { storeFailure } from '../failure.ts';

import type { Session } from '../session.ts';
import { bindList, type ValueList } from '../status/value-list.ts';
import { Frame, type Invocation } from './frames.ts';
import type { Local } from './locals.ts';
import { Loops } from './loops.ts';
import { Program } from './program.ts';

/** An argument as the caller gives it. One for a valueset argument has its list of values too. */
interface Given {
  readonly expr: Expr;
  readonly place: Place;
  readonly list?: ValueList;
}

/** Returns what evaluates the arguments from left to right, and then runs the program. */
function caller(
  session: Session,
  program: Program,
  given: readonly Given[],
  how: Omit<Invocation, 'types'>,
): () => Cell {
  const { locals, definition } = program;
  const invocation = { ...how, types: given.map(({ expr }) => expr.type) };
  const declared = locals.arguments.slice(0, given.length);
  const reads = given.map(({ expr }) => expr.read);
  let values: Cell[] = [];
  const converted = declared.map((local, index) => {
    const { expr, place } = given[index];
    const held = derived(expr.type, [], () => values[index]);
    if (local.isWorksheet || local.valueset) return held;
    const isPosition =
      local.type.dimension && expr.type.kind === 'number' && local.type.dimension.keyType.name !== 'NUMBER';
    return convert(session, isPosition ? convert(session, held, INTEGER, place) : held, local.type, place);
  });
  return (): Cell => {
    const passed = new Array<Cell>(reads.length);
    for (let index = 0; index < reads.length; index++) passed[index] = reads[index]();
    const lists = locals.objects.size > 0 ? given.map(({ list }) => list?.slots()) : undefined;
    return program.run(new Frame(definition.name, invocation, passed), () => {
      values = passed;
      for (let index = 0; index < declared.length; index++) {
        const local = declared[index];
        if (local.isWorksheet) locals.retype(local, invocation.types[index]);
        if (lists?.[index]) local.valueset?.limit(lists[index]);
        else local.value = readArgument(converted[index], local);
      }
    });
  };
}

function readArgument(expr: Expr, { declaration, type }: Local): Cell {
  try {
    return expr.read();
  } catch (error) {
    throw storeFailure(error, () => `the argument ${declaration.name.value}`, type);
  }
}

function givenValueset(binder: Binder, { declaration, type }: Local, syntax: Syntax): Given {
  if (syntax.kind === 'name' && syntax.value === 'NA') return { expr: constant(NA_TYPE, NA), place: syntax };
  const { fixed: list } = bindList(binder, syntax);
  if (list && list.dimension === type.dimension) {
    const name = list.holder?.name ?? NA;
    return {
      expr: { type: TEXT, dimensions: list.dimensions, parts: list.parts, read: () => name },
      place: syntax,
      list,
    };
  }
  const wanted = `a valueset of ${type.dimension?.name}`;
  throw new DmlError(`the argument ${declaration.name.value} takes ${wanted}`, { place: syntax });
}

function bindArguments(binder: Binder, { locals }: Program, list: readonly Syntax[]): Given[] {
  return list.map((syntax, index) => {
    const local = locals.arguments[index] as Local | undefined;
    if (local?.valueset) return givenValueset(binder, local, syntax);
    const dimension = local?.isWorksheet ? undefined : local?.type.dimension;
    return { expr: dimension ? binder.value(syntax, dimension) : binder.bind(syntax), place: syntax };
  });
}

export function parseArguments(cursor: Cursor | undefined): Syntax[] {
  const list: Syntax[] = [];
  while (cursor && !cursor.done) list.push(cursor.expression());
  return list;
}

/** What CALL does. */
export function bindCall(binder: Binder, definition: Definition, list: readonly Syntax[]): () => unknown {
  const program = Program.of(binder.session, definition);
  return caller(binder.session, program, bindArguments(binder, program, list), { callType: 'CALL' });
}

/** Runs a program with no arguments, as CALL would. */
export function runProgram(session: Session, name: Name): void {
  bindCall(session.binder, session.binder.object<Definition>(name, 'program'), [])();
}

/** Tokens that touch, or that brackets hold together, are one word. */
function wordsOf(tokens: readonly Token[]): Token[][] {
  const words: Token[][] = [];
  let [depth, end] = [0, -1];
  for (const token of tokens) {
    const symbol = token.kind === 'symbol' ? token.text : '';
    if (depth === 0 && symbol === ',') continue;
    if (depth > 0 || token.offset === end) words[words.length - 1].push(token);
    else words.push([token]);
    if (symbol === '(' || symbol === '<') depth++;
    else if (depth > 0 && (symbol === ')' || symbol === '>')) depth--;
    end = endOf(token);
  }
  return words;
}

function givenWord(binder: Binder, local: Local | undefined, word: readonly Token[]): Given {
  const [first] = word;
  const alone = word.length === 1 ? first.kind : undefined;
  if (alone === 'stray' && first.text === "'") throw new DmlError('this text has no closing quote', { place: first });
  if (local?.valueset) return givenValueset(binder, local, Cursor.over(word).expression());
  const text = alone === 'text' ? first.value : textOf(word);
  const { dimension, kind } = local?.type ?? TEXT;
  if (alone === 'name' && first.value === 'NA' && kind !== 'text') return { expr: constant(NA_TYPE, NA), place: first };
  const isNumber = alone === 'number' && (kind === 'number' || (dimension && dimension.findLoosely(text) < 0));
  return { expr: isNumber ? binder.bind({ ...first, kind: 'number' }) : constant(TEXT, text), place: first };
}

/** A statement that starts with a program's name. Its arguments are words, unless they are all in parentheses. */
export function invokeProgram(session: Session, object: Named, { tokens }: Statement): () => unknown {
  const { binder } = session;
  const program = Program.of(session, object as Definition);
  const words = wordsOf(tokens.slice(1));
  if (words.length === 1 && words[0][0].text === '(' && words[0].at(-1)?.text === ')') {
    const cursor = Cursor.over(words[0]);
    const list = parseArguments(cursor.group('parentheses'));
    cursor.end();
    return caller(session, program, bindArguments(binder, program, list), { callType: 'COMMAND' });
  }
  const given = words.map((word, index) => givenWord(binder, program.locals.arguments[index], word));
  return caller(session, program, given, { callType: 'COMMAND', typed: words.map(textOf) });
}

/** Every dimension in the catalog. */
class Dimensions {
  private list: readonly Dimension[] = [];
  private version = -1;
  /** Where each dimension stood, and in what status, at each call that is under way. Entries from `held` on are stale. */
  private readonly slots: number[] = [];
  private readonly statuses: Int32Array[] = [];
  private held = 0;

  constructor(private readonly session: Session) {}

  /** Runs a call, and puts each dimension back at its value. */
  around(call: () => Cell): Cell {
    const { all, slots, statuses, held } = this;
    for (let index = 0; index < all.length; index++) {
      slots[held + index] = all[index].current;
      statuses[held + index] = all[index].status;
    }
    this.held = held + all.length;
    try {
      return call();
    } finally {
      this.held = held;
      for (let index = 0; index < all.length; index++) {
        all[index].current = slots[held + index];
        if (all[index].status !== statuses[held + index]) this.settleLater(all[index]);
      }
    }
  }

  /** A status that the program has left changed takes effect once the caller's loops have ended. */
  private settleLater(dimension: Dimension): void {
    this.session.defer(() => dimension.narrow(dimension.limited));
  }

  private get all(): readonly Dimension[] {
    const { catalog } = this.session;
    if (this.version !== catalog.version) {
      this.list = catalog.objects.filter((object) => object instanceof Dimension);
      this.version = catalog.version;
    }
    return this.list;
  }
}

/** A program in an expression. The caller's loops stay where they were, whatever it does to the status. */
export function readProgram(object: Named, { binder, cursor, session }: Arguments): Expr {
  const program = Program.of(session, object as Definition);
  const given = bindArguments(binder, program, parseArguments(cursor));
  const type: DataType = program.resultType;
  const call = caller(session, program, given, { callType: 'FUNCTION', resultType: type });
  const dimensions = session.state(Dimensions);
  const read = (): Cell => dimensions.around(call);
  const parts = given.map(({ expr }) => expr);
  const expr = volatile(type, parts, read);
  return session.state(Loops).cellByCell(expr, expr.dimensions);
}
