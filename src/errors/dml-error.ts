import { locate, type Place, type Position } from './place.ts';
import { printable } from './printable.ts';

export interface ErrorDetails {
  readonly place?: Place;
  /** What to write or do instead. A function puts off a costly search until the fix is shown. */
  readonly fix?: string | (() => string | undefined);
  /** What ERRORNAME holds after a TRAP takes the error. */
  readonly errorName?: string;
  readonly cause?: unknown;
}

const EXCERPT_WIDTH = 160;
const CALLS_SHOWN = 8;
/** A message may quote a user's text, which may be of any length. */
const LINE_LENGTH = 1000;

/** Every mistake that a user can make. A layer that knows no place leaves it to the running statement. */
export class DmlError extends Error {
  override readonly name = 'DmlError';
  place: Place | undefined;
  private remedy: ErrorDetails['fix'];
  readonly errorName: string;
  /** The statements through which the error climbed, innermost first. */
  readonly calls: Place[] = [];

  constructor(message: string, { place, fix, errorName = 'ERROR', cause }: ErrorDetails = {}) {
    super(message, { cause });
    this.place = place;
    this.remedy = fix;
    this.errorName = errorName;
  }

  get fix(): string | undefined {
    if (typeof this.remedy === 'function') this.remedy = this.remedy();
    return this.remedy;
  }

  set fix(fix: string | undefined) {
    this.remedy = fix;
  }

  get position(): Position | undefined {
    return this.place && locate(this.place);
  }

  /** `file:line:column: message`. */
  get headline(): string {
    const at = this.position;
    return at ? `${label(at)}: ${this.message}` : this.message;
  }

  /** The headline, the line with a caret, the fix, and the chain of calls. It is safe for a terminal. */
  describe(): string {
    const at = this.position;
    const lines = [this.headline, ...(at ? excerpt(at) : [])];
    if (this.fix) lines.push(this.fix);
    for (const call of this.calls.slice(0, CALLS_SHOWN).map(locate)) {
      lines.push(`  called from ${label(call)}  ${call.text.trim().slice(0, EXCERPT_WIDTH)}`);
    }
    if (this.calls.length > CALLS_SHOWN) lines.push(`  and from ${this.calls.length - CALLS_SHOWN} more`);
    return printable(lines.join('\n').split('\n').map(abridged).join('\n'));
  }
}

/** The user stopped the statement. No TRAP takes it. */
export class Interruption extends DmlError {
  constructor() {
    super('interrupted', { errorName: 'ATTN' });
  }
}

/** Runs `work`, whose errors belong at the place unless they have one. */
export function atPlace<Result>(place: Place, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof DmlError) error.place ??= place;
    throw error;
  }
}

function abridged(line: string): string {
  return line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH / 2)} ... ${line.slice(-LINE_LENGTH / 2)}` : line;
}

function label({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

function excerpt({ text, column }: Position): string[] {
  const from = column > EXCERPT_WIDTH ? column - EXCERPT_WIDTH / 2 : 0;
  const indent = printable(text.slice(from, column - 1)).replace(/[^\t]/g, ' ');
  return [`  ${text.slice(from, from + EXCERPT_WIDTH)}`, `  ${indent}^`];
}
