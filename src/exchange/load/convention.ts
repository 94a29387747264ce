import { DmlError } from '../../errors/dml-error.ts';
import { shown } from '../table.ts';

export interface Wording {
  /** What is being decided, such as `decimal mark`. */
  readonly subject: string;
  readonly option: string;
  /** By way of reading: what it is, in a few words. */
  readonly ways: Readonly<Record<string, string>>;
}

/**
 * How a column spells its numbers or its dates. Each cell that fits only some of the ways rules out the others. A cell
 * that the remaining ways read differently is left unread, and the source is read again once more is known.
 */
export class Convention {
  ways: readonly string[];
  /** The first cell of this scan that was left unread. */
  private doubt: { readonly cell: string; readonly ways: number } | undefined;
  private witness = '';

  constructor(
    private readonly wording: Wording,
    private readonly given: string | undefined,
  ) {
    this.ways = given ? [given] : Object.keys(wording.ways);
  }

  /** Whether a cell that was left unread might now be read. */
  get hasLearned(): boolean {
    return this.doubt !== undefined && this.ways.length < this.doubt.ways;
  }

  beginScan(): void {
    this.doubt = undefined;
  }

  /** Takes note that a cell fits just these ways. It returns false if none of them is the one that the user gave. */
  narrow(fitting: readonly string[], text: string, where: () => string): boolean {
    const left = this.ways.filter((way) => fitting.includes(way));
    if (left.length === this.ways.length) return true;
    if (left.length > 0) [this.ways, this.witness] = [left, `${shown(text)} (${where()})`];
    if (left.length > 0 || this.given) return left.length > 0;
    const { subject, ways } = this.wording;
    const clash = `${shown(text)} has ${ways[fitting[0]]}, but ${this.witness} has ${ways[this.ways[0]]}`;
    throw new DmlError(`${where()}: the ${subject} varies: ${clash}`, { fix: this.fix([this.ways[0], fitting[0]]) });
  }

  leaveUnread(text: string, where: () => string): void {
    this.doubt ??= { cell: `${where()}: ${shown(text)}`, ways: this.ways.length };
  }

  /** After a whole scan, a doubt that remains is an error. */
  settle(): void {
    if (!this.doubt) return;
    const { subject, option } = this.wording;
    const cause = `is ambiguous: nothing in the column shows its ${subject}, so give ${option}`;
    throw new DmlError(`${this.doubt.cell} ${cause}`, { fix: this.fix(this.ways) });
  }

  private fix(choices: readonly string[]): string {
    const { option, ways } = this.wording;
    return `Add ${choices.map((way) => `${option} '${way}' for ${ways[way]}`).join(', or ')}.`;
  }
}
