import { type Cell, type DataType, DECIMAL, INTEGER, isNA, NA, TEXT } from '../../cube/types.ts';
import { convert } from '../expression/convert.ts';
import { display } from '../expression/display.ts';
import { constant, derived } from '../expression/expr.ts';
import type { DmlFunction } from '../records.ts';
import type { Session } from '../session.ts';
import { Calls, type Invocation } from './frames.ts';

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

export const CALL_FUNCTIONS = [
  callFunction(
    'ARG(n)',
    TEXT,
    'One argument of the running program, as text and without its quotes. It is empty if there is none.',
    ({ invocation: { types, typed }, values }, index, session) => {
      const [value = '', type] = [values[index], types[index]];
      if (typeof value === 'string') return value;
      if (typed) return typed[index];
      if (isNA(value)) return NA;
      if (type.kind !== 'number') return display(session, value, type);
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
