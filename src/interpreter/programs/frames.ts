// What is running: one frame for each call of a program and for each script.
import { type Cell, type DataType, NA } from '../../cube/types.ts';
import { DmlError, Interruption } from '../../errors/dml-error.ts';
import { switchOption } from '../options/option.ts';
import type { Session } from '../session.ts';

const MAX_CALL_DEPTH = 250;

export const BADLINE = switchOption(
  'BADLINE',
  false,
  'Whether an error that a TRAP shows comes with its line and the calls that led to it. One that ends the run always does.',
);

/** How a program was called, and with what. */
export interface Invocation {
  readonly callType: 'COMMAND' | 'CALL' | 'FUNCTION';
  readonly types: readonly DataType[];
  /** For a command: each argument as it was typed. */
  readonly typed?: readonly string[];
  /** For a function: the type in which RETURN must give its value. */
  readonly resultType?: DataType;
}

export interface Trap {
  readonly label: string;
  readonly prints: boolean;
  /** Lets the journal stop keeping old contents. */
  readonly release: () => void;
}

/** Where a frame goes to end. No label can have this name. */
export const EXIT = '';

export class Frame {
  /** The label at which to go on once the running statement has ended. */
  jump: string | undefined;
  trap: Trap | undefined;
  result: Cell = NA;

  /** A script has no invocation. */
  constructor(
    readonly name: string,
    readonly invocation?: Invocation,
    readonly values: readonly Cell[] = [],
  ) {}

  disarm(): void {
    this.trap?.release();
    this.trap = undefined;
  }
}

/** SIGNAL STOP. It ends every program, and the outermost script goes on. */
export class Stop extends Interruption {
  override readonly message = 'stopped by SIGNAL STOP';
}

/** SIGNAL PRGERR: an error that has been reported already. */
export class Reported extends DmlError {}

export class Calls {
  readonly frames: Frame[] = [];
  /** The INFILE statements that wait for all programs to end. */
  readonly deferred: (() => void)[] = [];
  /** The last error that a TRAP took or that ended a statement of a script. */
  error: DmlError | undefined;

  constructor(private readonly session: Session) {}

  get frame(): Frame {
    const frame = this.frames[this.frames.length - 1];
    if (!frame) throw new DmlError('no program or script is running');
    return frame;
  }

  /** The innermost call of a program. */
  get call(): Frame | undefined {
    return this.frames.findLast(({ invocation }) => invocation);
  }

  enter(frame: Frame): void {
    if (this.frames.length > MAX_CALL_DEPTH) {
      throw new DmlError(`programs and scripts may call each other at most ${MAX_CALL_DEPTH} deep`, {
        fix: `See whether ${frame.name} calls itself without end.`,
      });
    }
    this.frames.push(frame);
  }

  leave(): void {
    this.frames.pop()?.disarm();
  }

  /** Sends the frame to its trap label, or throws the error if it has none. */
  catch(frame: Frame, error: DmlError): void {
    const { trap } = frame;
    if (!trap || error instanceof Interruption) throw error;
    frame.disarm();
    frame.jump = trap.label;
    this.error = error;
    if (!trap.prints || error instanceof Reported) return;
    this.session.notice(`trapped: ${this.session.option(BADLINE) ? error.describe() : error.headline}`);
  }
}

/** Makes the running program or script go on at a label, once the running statement has ended. */
export function jumpTo(session: Session, label: string): void {
  session.state(Calls).frame.jump = label.toUpperCase();
}
