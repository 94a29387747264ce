// Turns statements into a flat list of instructions, so that GOTO and TRAP can go to any label.
import { DmlError } from '../../errors/dml-error.ts';
import { type Statement, UnclosedBlock } from '../../language/reader.ts';
import type { Token } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import type { Session } from '../session.ts';
import { type Bound, isAssignment } from '../statement.ts';

const MAX_BLOCK_DEPTH = 1000;

/**
 * `run` is an ordinary statement. `test` goes to `target` if its condition is no, and to `end` if it is NA. `select`
 * is a SWITCH, with its default at `target`. `loop` and `protect` begin the hold of a FOR or a TEMPSTAT, which lasts
 * until `end`; `next` goes back to `target` for another pass, or ends the hold.
 */
export type Operation = 'run' | 'test' | 'select' | 'jump' | 'loop' | 'protect' | 'next';

export interface Instruction {
  readonly operation: Operation;
  readonly statement: Statement;
  /** The innermost FOR or TEMPSTAT that it is in. */
  readonly within: Instruction | undefined;
  target: number;
  end: number;
  readonly cases: { readonly statement: Statement; readonly target: number }[] | undefined;
  /** Its statement, parsed when it first runs. */
  bind: ((session: Session) => Bound) | undefined;
  /** What that gave, good for this version of the catalog and this binder. */
  bound: Bound | undefined;
  version: number;
  binder: Binder | undefined;
  /** How often it has run since it was bound. */
  runs: number;
}

export interface Routine {
  readonly instructions: readonly Instruction[];
  readonly labels: ReadonlyMap<string, number>;
  /** Its ARGUMENT and VARIABLE statements. */
  readonly declarations: readonly Statement[];
}

const DECLARATION_WORDS = new Set(['ARGUMENT', 'ARG', 'VARIABLE', 'VRB', 'VAR']);
const BLOCK_OPENERS = new Set(['IF', 'DO', 'FOR', 'WHILE', 'SWITCH', 'TEMPSTAT']);

/** The word that a statement starts with, unless it assigns to something of that name. */
export function keywordOf(statement: Statement | undefined): string | undefined {
  const first = statement?.tokens[0];
  return statement && first?.kind === 'name' && !isAssignment(statement.tokens) ? first.value : undefined;
}

export function labelOf({ tokens }: Statement): string | undefined {
  return tokens[0].kind === 'name' && tokens[1]?.text === ':' ? tokens[0].value : undefined;
}

export function opensBlock(statement: Statement): boolean {
  return BLOCK_OPENERS.has(keywordOf(statement) ?? '') && !labelOf(statement);
}

function part(statement: Statement, from: number, to?: number): Statement {
  const tokens = statement.tokens.slice(from, to);
  return { source: statement.source, offset: tokens[0].offset, tokens };
}

/** The index of the first such word or symbol that is outside brackets and is no part of an IF expression, or -1. */
function indexOf(tokens: readonly Token[], word: string): number {
  let [depth, conditionals] = [0, 0];
  for (let index = 1; index < tokens.length; index++) {
    const { kind, value } = tokens[index];
    if (kind === 'text') continue;
    if (value === '(' || value === '<') depth++;
    else if (value === ')' || value === '>') depth--;
    else if (depth > 0) continue;
    else if (value === word && conditionals === 0) return index;
    else if (value === 'IF') conditionals++;
    else if (value === 'ELSE') conditionals--;
  }
  return -1;
}

/** Statements, into which what is left of a line can be put back. */
export class Lines {
  private readonly ahead: Statement[] = [];
  /** Set when the text has ended where an ELSE could still have come. */
  awaitsElse = false;

  constructor(private readonly statements: Iterator<Statement>) {}

  peek(): Statement | undefined {
    const next = this.take();
    if (next) this.ahead.push(next);
    return next;
  }

  take(): Statement | undefined {
    return this.ahead.pop() ?? this.statements.next().value;
  }

  /** The statement's first `count` tokens. The others become the next statement. */
  cut(statement: Statement, count: number): Statement {
    if (count < 1 || count >= statement.tokens.length) return statement;
    this.ahead.push(part(statement, count));
    return part(statement, 0, count);
  }
}

/** A loop or a SWITCH, with the jumps that wait to learn where it ends. */
interface Breakable {
  readonly breaks: Instruction[];
  readonly continues?: Instruction[];
  readonly select?: Instruction;
}

export class RoutineBuilder implements Routine {
  readonly instructions: Instruction[] = [];
  readonly labels = new Map<string, number>();
  readonly declarations: Statement[] = [];
  private readonly breakables: Breakable[] = [];
  private within: Instruction | undefined;
  private depth = 0;

  constructor(
    private readonly lines: Lines,
    private readonly isProgram: boolean,
  ) {}

  /** Adds a statement, with all that it governs. */
  add(statement: Statement): void {
    const keyword = keywordOf(statement) ?? '';
    if (keyword === 'CASE' || labelOf(statement) === 'DEFAULT') this.addCase(statement);
    else if (labelOf(statement)) this.addLabel(statement);
    else if (keyword === 'IF') this.addIf(statement);
    else if (keyword === 'DO') this.addGroup(statement);
    else if (keyword === 'WHILE') this.addWhile(this.header(statement));
    else if (keyword === 'FOR' || keyword === 'TEMPSTAT') this.addHold(this.header(statement), keyword === 'FOR');
    else if (keyword === 'SWITCH') this.addSwitch(this.header(statement));
    else if (keyword === 'BREAK' || keyword === 'CONTINUE') this.addExit(statement, keyword === 'BREAK');
    else if (this.isProgram && DECLARATION_WORDS.has(keyword)) this.declarations.push(statement);
    else this.emit('run', statement);
  }

  /** Goes on outside all blocks, after a mistake in one. */
  abandonBlocks(): void {
    [this.breakables.length, this.within, this.depth] = [0, undefined, 0];
  }

  private get here(): number {
    return this.instructions.length;
  }

  private emit(operation: Operation, statement: Statement, target = -1): Instruction {
    const cases = operation === 'select' ? [] : undefined;
    const instruction = {
      operation,
      statement,
      within: this.within,
      target,
      end: -1,
      cases,
      bind: undefined,
      bound: undefined,
      version: -1,
      binder: undefined,
      runs: 0,
    };
    this.instructions.push(instruction);
    return instruction;
  }

  /** A DO may end the line of the statement that governs it. */
  private header(statement: Statement): Statement {
    const last = statement.tokens.length - 1;
    const { kind, value } = statement.tokens[last];
    return kind === 'name' && value === 'DO' ? this.lines.cut(statement, last) : statement;
  }

  private addGoverned(owner: Statement): void {
    const statement = this.lines.take();
    const word = owner.tokens[0].value;
    if (!statement) throw new UnclosedBlock(`expected a statement after this ${word}`, { place: owner });
    this.nested(statement);
    if (labelOf(statement)) this.addGoverned(owner);
  }

  private nested(statement: Statement): void {
    if (++this.depth > MAX_BLOCK_DEPTH) {
      throw new DmlError(`blocks may nest at most ${MAX_BLOCK_DEPTH} deep`, { place: statement });
    }
    this.add(statement);
    this.depth--;
  }

  private addLabel(statement: Statement): void {
    const name = this.lines.cut(statement, 2).tokens[0].value;
    if (this.labels.has(name)) throw new DmlError(`there are two labels named ${name}`, { place: statement });
    this.labels.set(name, this.here);
    // A label before DOEND is inside its loop, and one after it is outside: each needs a place of its own.
    this.emit('jump', part(statement, 0, 2), this.here + 1);
  }

  private addGroup(opener: Statement): void {
    this.lines.cut(opener, 1);
    for (let statement = this.lines.take(); statement; statement = this.lines.take()) {
      if (keywordOf(statement) === 'DOEND') return void this.lines.cut(statement, 1);
      this.nested(statement);
    }
    throw new UnclosedBlock('this DO has no DOEND', { place: opener });
  }

  private addIf(first: Statement): void {
    const { lines } = this;
    const exits: Instruction[] = [];
    // An ELSE IF chain is read in a loop, so its length is not a depth.
    for (let statement: Statement | undefined = first; statement; ) {
      const sameLine = indexOf(statement.tokens, 'THEN');
      const test = this.emit('test', lines.cut(statement, sameLine));
      const then = lines.take();
      if (!then) throw new UnclosedBlock('this IF has no THEN', { place: statement });
      if (keywordOf(then) !== 'THEN') throw new DmlError('expected THEN after the IF above', { place: then });
      this.addGoverned(lines.cut(lines.cut(then, indexOf(then.tokens, 'ELSE')), 1));
      exits.push(test);
      statement = undefined;
      const next = lines.peek();
      if (!next && sameLine < 0) lines.awaitsElse = true;
      if (keywordOf(next) === 'ELSE') exits.push(this.emit('jump', then));
      test.target = this.here;
      if (keywordOf(next) !== 'ELSE') break;
      const otherwise = lines.cut(lines.take() as Statement, 1);
      if (keywordOf(lines.peek()) === 'IF') statement = lines.take();
      else this.addGoverned(otherwise);
    }
    for (const exit of exits) exit[exit.operation === 'test' ? 'end' : 'target'] = this.here;
  }

  /** Adds the governed statement and then the instruction that closes each pass. */
  private addBreakable(owner: Statement, breakable: Breakable, close?: () => void): void {
    this.breakables.push(breakable);
    this.addGoverned(owner);
    this.breakables.pop();
    for (const jump of breakable.continues ?? []) jump.target = this.here;
    close?.();
    for (const jump of breakable.breaks) jump.target = this.here;
  }

  private addWhile(statement: Statement): void {
    const start = this.here;
    const test = this.emit('test', statement);
    this.addBreakable(statement, { breaks: [test], continues: [] }, () => this.emit('jump', statement, start));
    test.end = this.here;
  }

  private addHold(statement: Statement, loops: boolean): void {
    const opener = this.emit(loops ? 'loop' : 'protect', statement);
    const start = this.here;
    const close = (): unknown => this.emit('next', statement, start);
    this.within = opener;
    // With no loop or SWITCH around it, a BREAK leaves the TEMPSTAT.
    if (loops || this.breakables.length === 0) {
      this.addBreakable(statement, { breaks: [], continues: loops ? [] : undefined }, close);
    } else {
      this.addGoverned(statement);
      close();
    }
    this.within = opener.within;
    opener.end = this.here;
  }

  private addSwitch(statement: Statement): void {
    const select = this.emit('select', statement);
    const next = this.lines.peek();
    if (next && keywordOf(next) !== 'DO') throw new DmlError('expected DO after the SWITCH above', { place: next });
    this.addBreakable(statement, { breaks: [], select });
    if (select.target < 0) select.target = this.here;
  }

  private addCase(statement: Statement): void {
    const word = statement.tokens[0].value;
    const select = this.breakables.at(-1)?.select;
    if (!select || select.within !== this.within) {
      throw new DmlError(`${word} belongs straight inside the DO of a SWITCH`, { place: statement });
    }
    const colon = indexOf(statement.tokens, ':');
    if (colon < 0) throw new DmlError('expected a colon after the value of this CASE', { place: statement });
    this.lines.cut(statement, colon + 1);
    if (word === 'CASE') select.cases?.push({ statement: part(statement, 0, colon), target: this.here });
    else if (select.target < 0) select.target = this.here;
    else throw new DmlError('this SWITCH has two DEFAULT labels', { place: statement });
  }

  private addExit(statement: Statement, breaks: boolean): void {
    const [{ value }, extra] = statement.tokens;
    const jumps = breaks
      ? this.breakables.at(-1)?.breaks
      : this.breakables.findLast(({ continues }) => continues)?.continues;
    if (extra) throw new DmlError(`expected nothing after ${value}`, { place: extra });
    if (jumps) jumps.push(this.emit('jump', statement));
    else this.emit('run', statement);
  }
}

/** The instructions of a whole text. Only a program's may declare locals. */
export function routineOf(statements: Iterator<Statement>, isProgram = true): Routine {
  const lines = new Lines(statements);
  const builder = new RoutineBuilder(lines, isProgram);
  for (let statement = lines.take(); statement; statement = lines.take()) builder.add(statement);
  return builder;
}
