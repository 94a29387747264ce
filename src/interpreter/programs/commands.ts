import { type Cell, type DataType, DECIMAL, INTEGER, isNA, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { readStatements, sourceOf } from '../../language/reader.ts';
import type { Definition } from '../../workspace/definition.ts';
import { parseBodyOf } from '../commands/objects.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { display } from '../expression/display.ts';
import { compute, constant, derived, type Expr } from '../expression/expr.ts';
import { storeFailure } from '../failure.ts';
import type { Command, DmlFunction, Family } from '../records.ts';
import { printStandardHeading } from '../report/paging.ts';
import { bound, type Session } from '../session.ts';
import { bindCall, invokeProgram, parseArguments, readProgram } from './calls.ts';
import { execute, PRGTRACE } from './execute.ts';
import { Calls, EXIT, Frame, type Invocation, jumpTo } from './frames.ts';
import { parseLoopAxes } from './headers.ts';
import { type Hold, Loops, OKFORLIMIT } from './loops.ts';
import { routineOf } from './routine.ts';

const PROGRAM: Command = {
  name: 'PROGRAM',
  signature: 'PROGRAM\n  statement ...\nEND\nPROGRAM text',
  help: 'Gives the program that was last defined or considered its statements. Run it by its name, with CALL, or in an expression.',
  example: 'DEFINE twice PROGRAM DECIMAL\nPROGRAM\nARGUMENT n DECIMAL\nRETURN n * 2\nEND\nSHOW twice(21)',
  parse: (cursor, statement) => parseBodyOf('program', cursor, statement),
};

const CALL: Command = {
  name: 'CALL',
  signature: 'CALL program [(argument ...)]',
  help: 'Runs a program with the values of the arguments, and ignores what it returns. Missing arguments are NA.',
  keepsFinished: true,
  parse(cursor) {
    const name = cursor.name('a program');
    const list = parseArguments(cursor.acceptGroup('parentheses'));
    // The language describes STDHDR as a program.
    if (name.value === 'STDHDR' && list.length === 0) return printStandardHeading;
    const call = bound((binder) => bindCall(binder, binder.object<Definition>(name, 'program'), list));
    return (session) => void call(session)();
  },
};

/** A number that leaves a program of no declared type as text keeps all its digits. */
function returned(session: Session, expr: Expr, type: DataType, isDeclared: boolean): Expr {
  if (isDeclared || type.kind !== 'text' || expr.type.kind !== 'number') return convert(session, expr, type);
  return compute(TEXT, [toDecimal(expr)], String);
}

const RETURN: Command = {
  name: 'RETURN',
  signature: 'RETURN [expression]',
  help: 'Ends a program or a script. A program that was called in an expression gives this value, in its declared type.',
  keepsFinished: true,
  parse(cursor) {
    const syntax = cursor.done ? undefined : cursor.expression();
    const plan = bound((binder) => {
      return { binder, calls: binder.session.state(Calls), values: new Map<DataType | undefined, Expr>() };
    });
    return (session) => {
      const { binder, calls, values } = plan(session);
      const { frame } = calls;
      const type = frame.invocation?.resultType;
      if (syntax) {
        let value = values.get(type);
        if (!value) {
          const isDeclared = (session.catalog.find(frame.name) as Definition | undefined)?.type !== undefined;
          value = type?.dimension ? binder.value(syntax, type.dimension) : binder.bind(syntax);
          if (type) value = returned(session, value, type, isDeclared);
          values.set(type, value);
        }
        try {
          frame.result = value.read();
        } catch (error) {
          throw storeFailure(error, () => `the result of ${frame.name}`, type);
        }
      }
      frame.jump = EXIT;
    };
  },
};

const GOTO: Command = {
  name: 'GOTO',
  signature: 'GOTO label',
  help: 'Goes on at the line `label:` of the same program or script. It may leave a FOR loop, but not enter one.',
  keepsFinished: true,
  parse(cursor) {
    const label = cursor.name('a label');
    return (session) => jumpTo(session, label.value);
  },
};

const ACROSS: Command = {
  name: 'ACROSS',
  signature: "ACROSS dimension ... DO 'statements' [WHERE condition]",
  help: 'Runs the statements in a text once for each combination of values in status, first dimension slowest, where the condition holds.',
  example: "ACROSS store DO 'SHOW store' WHERE sales GT 0",
  keepsFinished: true,
  parse(cursor) {
    const axes = parseLoopAxes(cursor, 'DO');
    cursor.expect('DO');
    const text = cursor.expression();
    const where = cursor.accept('WHERE') ? cursor.expression() : undefined;
    const condition = bound((binder) => where && binder.boolean(where));
    return (session) => {
      const statements = session.binder.text(text).read();
      if (isNA(statements)) throw new DmlError('the statements of ACROSS cannot be NA', { place: text });
      const routine = routineOf(readStatements(sourceOf('ACROSS', String(statements))), false);
      const calls = session.state(Calls);
      const frame = new Frame('ACROSS');
      calls.enter(frame);
      let hold: Hold | undefined;
      try {
        hold = session.state(Loops).loop(axes(session));
        for (let more = hold !== undefined; more; more = frame.jump === undefined && hold?.advance() === true) {
          if (session.afresh(() => condition(session)?.read() ?? 1) === 1) execute(session, routine, frame);
        }
      } finally {
        hold?.leave();
        calls.leave();
      }
      if (frame.jump !== undefined) jumpTo(session, frame.jump);
    };
  },
};

/** The record of a word that a block gives its meaning. One that is run as a statement is out of place. */
function blockWord(
  name: string,
  signature: string,
  help: string,
  belongs: string,
  ...abbreviations: string[]
): Command {
  const parseRaw = (): never => {
    throw new DmlError(`${name} ${belongs}`);
  };
  return { name, abbreviations, signature, help, parseRaw };
}

const WHOLE = 'must be written out, not substituted with &';
const IF_FORM = 'IF condition\nTHEN statement\n[ELSE statement]';
const SWITCH_FORM = 'SWITCH expression\nDO\n  CASE value:\n    statement ...\n  [DEFAULT:\n    statement ...]\nDOEND';
const DO_FORM = 'DO\n  statement ...\nDOEND';
const LOCAL = 'belongs in a program; elsewhere, use DEFINE';

const BLOCK_WORDS = [
  blockWord('IF', IF_FORM, 'Runs one statement or the other, and neither if the condition is NA.', WHOLE),
  blockWord('THEN', IF_FORM, 'What IF runs when its condition is YES.', 'must follow an IF'),
  blockWord('ELSE', IF_FORM, 'What IF runs when its condition is NO.', 'must follow the statement of a THEN'),
  blockWord('DO', DO_FORM, 'Makes several statements one, for THEN, ELSE, FOR, WHILE, SWITCH or TEMPSTAT.', WHOLE),
  blockWord('DOEND', DO_FORM, 'Closes a DO.', 'has no DO to close'),
  blockWord(
    'FOR',
    'FOR dimension ...\n  statement',
    'Runs the statement for each combination of values in status, first dimension slowest, with the status narrowed to it. A composite gives only the combinations that it has.',
    WHOLE,
  ),
  blockWord('WHILE', 'WHILE condition\n  statement', 'Runs the statement for as long as the condition is YES.', WHOLE),
  blockWord(
    'SWITCH',
    SWITCH_FORM,
    'Goes to the first CASE that equals the expression, or else to DEFAULT, and runs on from there until BREAK. NA equals NA.',
    WHOLE,
  ),
  blockWord('CASE', SWITCH_FORM, 'A place to which a SWITCH can go.', 'belongs straight inside the DO of a SWITCH'),
  blockWord(
    'TEMPSTAT',
    'TEMPSTAT dimension ...\n  statement',
    'Lets the statement change the status of the dimensions, even in a loop over them, and then puts it back.',
    WHOLE,
  ),
  blockWord('BREAK', 'BREAK', 'Leaves the innermost FOR, WHILE or SWITCH.', 'belongs in a FOR, a WHILE or a SWITCH'),
  blockWord('CONTINUE', 'CONTINUE', 'Starts the next pass of the innermost loop.', 'belongs in a FOR or a WHILE'),
  blockWord(
    'ARGUMENT',
    'ARGUMENT name type | dimension | VALUESET dimension | WORKSHEET',
    "Declares a program's next argument: a local variable that starts with the value given. A WORKSHEET takes any type.",
    LOCAL,
    'ARG',
  ),
  blockWord(
    'VARIABLE',
    'VARIABLE name type | dimension | VALUESET dimension | WORKSHEET',
    'Declares a variable of one cell, or a valueset, that starts as NA in each call of the program.',
    LOCAL,
    'VRB',
    'VAR',
  ),
];

/** A function of the running call and, if its signature has one, of an argument's number. It is NA in no program. */
function callFunction(
  signature: string,
  type: DataType,
  help: string,
  body: (call: { invocation: Invocation; values: readonly Cell[] }, index: number, session: Session) => Cell,
): DmlFunction {
  return {
    name: signature.replace('(n)', ''),
    signature,
    help,
    bind(args) {
      const { session } = args;
      const parts = signature.endsWith('(n)') ? [convert(session, args.number(), INTEGER)] : [];
      const calls = session.state(Calls);
      return derived(type, parts, () => {
        const { invocation, values = [] } = calls.call ?? {};
        const index = parts.length > 0 ? (parts[0].read() as number) - 1 : 0;
        return invocation && !isNA(index) ? body({ invocation, values }, index, session) : NA;
      });
    },
  };
}

function typedFrom(typed: readonly string[] | undefined, index: number): Cell {
  return !typed ? NA : index < 0 ? '' : typed.slice(index).join(' ');
}

const FUNCTIONS = [
  callFunction(
    'ARG(n)',
    TEXT,
    'One argument of the running program, as text and without its quotes. It is empty if there is none.',
    ({ invocation: { types, typed }, values }, index, session) => {
      const [value = '', type] = [values[index], types[index]];
      if (typeof value === 'string') return value;
      if (typed) return typed[index];
      if (isNA(value) || type.kind !== 'number') return isNA(value) ? NA : display(session, value, type);
      return String(convert(session, constant(type, value), DECIMAL).read());
    },
  ),
  callFunction(
    'ARGS',
    TEXT,
    'All the arguments as they were typed, for a program run as a command; otherwise NA.',
    ({ invocation }) => typedFrom(invocation.typed, 0),
  ),
  callFunction('ARGFR(n)', TEXT, 'As ARGS, from the nth argument on.', ({ invocation }, index) =>
    typedFrom(invocation.typed, index),
  ),
  callFunction('ARGCOUNT', INTEGER, 'How many arguments the running program was given.', ({ values }) => values.length),
  callFunction(
    'CALLTYPE',
    TEXT,
    'How the running program was called: COMMAND, CALL or FUNCTION.',
    ({ invocation }) => invocation.callType,
  ),
];

export const programCommands: Family = {
  title: 'Programs',
  commands: [PROGRAM, CALL, RETURN, GOTO, ACROSS, ...BLOCK_WORDS],
  functions: FUNCTIONS,
  options: [OKFORLIMIT, PRGTRACE],
  invokers: {
    program(object, statement) {
      const call = bound(({ session }) => invokeProgram(session, object, statement));
      return (session) => void call(session)();
    },
  },
  readers: { program: readProgram },
};
