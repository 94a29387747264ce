// Each command, function and option is one record. HELP, completion and the reference pages are generated from them.
import type { Named } from '../cube/named.ts';
import type { Cell, DataType } from '../cube/types.ts';
import type { Cursor } from '../language/cursor.ts';
import type { Statement } from '../language/reader.ts';
import type { Arguments } from './expression/arguments.ts';
import type { Expr } from './expression/expr.ts';
import type { Session } from './session.ts';

export interface Topic {
  /** In upper case. */
  readonly name: string;
  readonly abbreviations?: readonly string[];
  /** One line for each form. */
  readonly signature: string;
  readonly help: string;
  /** DML that shows it in use. */
  readonly example?: string;
  /** What the OLAP DML Reference describes under this name and is refused here. */
  readonly lacks?: string;
  /** It is our own, not in the Reference. A user's program or model of the same name wins over such a command. */
  readonly extension?: boolean;
}

/** A statement that has been parsed and can run any number of times. */
export type Action = (session: Session) => void;

interface CommandBase extends Topic {
  /** It runs other statements or records, and what they have finished stands even if it then fails. */
  readonly keepsFinished?: boolean;
  /** For a command with a body that is not a program: returns what parses that body's statements, in turn. */
  bodyParser?(): (statement: Statement) => unknown;
}

/** Parsing looks up no object, so `prorata check` can do it. Whatever `parse` leaves unread is an error. */
interface ParsedCommand extends CommandBase {
  parse(cursor: Cursor, statement: Statement): Action;
}

/** A command that takes the rest of its line as it was typed, as LD does. */
interface RawCommand extends CommandBase {
  parseRaw(statement: Statement): Action;
}

export type Command = ParsedCommand | RawCommand;

export interface DmlFunction extends Topic {
  /** Whatever `bind` leaves unread is an error. */
  bind(args: Arguments): Expr;
}

export interface Option<Value extends Cell = Cell> extends Topic {
  readonly type: DataType;
  readonly initial: Value;
  /** What assigning NA sets it to. Most options refuse NA. */
  readonly whenNA?: Value;
  /** Each outfile has a value of its own. */
  readonly perOutfile?: boolean;
  /** Returns the value to keep, or throws. NA is refused before it is asked. */
  accept?(value: Value, session: Session): Value;
  /** For an option that reports something and cannot be set. */
  compute?(session: Session): Value;
  /** Lets a computed option be set after all. It must go through the journal. */
  assign?(value: Value, session: Session): void;
}

/** What a file of related records exports. */
export interface Family {
  /** The heading under which HELP and the reference list it. */
  readonly title: string;
  readonly commands?: readonly Command[];
  readonly functions?: readonly DmlFunction[];
  readonly options?: readonly Option[];
  /** The properties of objects that mean something to the engine. */
  readonly properties?: readonly Topic[];
  /** By kind of object: what a statement that starts with such an object's name does. */
  readonly invokers?: Readonly<Record<string, (object: Named, statement: Statement) => Action>>;
  /** By kind of object: what its name means in an expression. `args` is empty if no parentheses follow. */
  readonly readers?: Readonly<Record<string, (object: Named, args: Arguments) => Expr | undefined>>;
}
