import { DmlError } from '../errors/dml-error.ts';
import type { Place } from '../errors/place.ts';
import { didYouMean } from '../errors/suggest.ts';
import { groupBrackets } from './brackets.ts';
import { parseExpression, startsExpression, Unexpected } from './expression.ts';
import { joinLines } from './reader.ts';
import { endOf, type Group, type Item, isGroup, type Name, type Syntax, type Token } from './syntax.ts';

/**
 * Reads the clauses of a command, or the arguments of a function, from left to right. A word is a keyword only where
 * it is asked for, so keywords need not be reserved. Commas between items are optional, and are passed over.
 */
export class Cursor {
  private index = 0;
  /** The keywords asked for at this point, to suggest one if what stands here fits nothing. */
  private asked: string[] = [];

  constructor(
    private readonly items: readonly Item[],
    private readonly ending: Place,
  ) {}

  /** Over the tokens of a statement, which has at least one. */
  static over(tokens: readonly Token[]): Cursor {
    const last = tokens[tokens.length - 1];
    return new Cursor(groupBrackets(tokens), { source: last.source, offset: endOf(last) });
  }

  static inside({ items, source, close }: Group): Cursor {
    return new Cursor(items, { source, offset: close });
  }

  get done(): boolean {
    return this.index >= this.items.length;
  }

  get place(): Place {
    return this.peek() ?? this.ending;
  }

  /** How far the cursor has come: for `textSince` and `rewind`. */
  get mark(): number {
    return this.index;
  }

  rewind(mark: number): void {
    this.index = mark;
  }

  peek(ahead = 0): Item | undefined {
    return this.items[this.index + ahead];
  }

  /** The next item, whatever it is. */
  take(): Item {
    const item = this.peek() ?? this.fail('more');
    this.advanceTo(this.index + 1);
    return item;
  }

  /** Whether one of these keywords or symbols is next. */
  at(...words: readonly string[]): boolean {
    const item = this.peek();
    if (item?.kind !== 'name' && item?.kind !== 'symbol') return false;
    if (words.includes(item.value)) return true;
    this.asked.push(...words);
    return false;
  }

  /** Takes one of these keywords or symbols, if it is next. */
  accept<const Word extends string>(...words: readonly Word[]): Word | undefined {
    return this.at(...words) ? ((this.take() as Token).value as Word) : undefined;
  }

  /** Takes these keywords for as long as one is next. The loop's body reads whatever follows each. */
  *acceptEach<const Word extends string>(...words: readonly Word[]): Generator<Word> {
    for (let word = this.accept(...words); word; word = this.accept(...words)) yield word;
  }

  expect<const Word extends string>(...words: readonly Word[]): Word {
    const choice = words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1)}` : words[0];
    return this.accept(...words) ?? this.fail(choice);
  }

  atName(): boolean {
    return this.peek()?.kind === 'name';
  }

  name(what = 'a name'): Name {
    return this.atName() ? (this.take() as Name) : this.fail(what);
  }

  /** One name or more, up to any of the keywords. */
  names(what: string, ...until: readonly string[]): Name[] {
    const names = [this.name(what)];
    while (this.atName() && !this.at(...until)) names.push(this.name());
    return names;
  }

  atExpression(): boolean {
    return startsExpression(this.peek());
  }

  expression(): Syntax {
    const { syntax, next } = parseExpression(this.items, this.index, this.ending);
    this.advanceTo(next);
    return syntax;
  }

  /** One expression or more, up to any of the keywords. */
  expressions(...until: readonly string[]): Syntax[] {
    const list = [this.expression()];
    while (this.atExpression() && !this.at(...until)) list.push(this.expression());
    return list;
  }

  /** A cursor inside the brackets that come next, if they do. The caller ends it. */
  acceptGroup(kind: Group['kind']): Cursor | undefined {
    return this.peek()?.kind === kind ? Cursor.inside(this.take() as Group) : undefined;
  }

  group(kind: Group['kind']): Cursor {
    return this.acceptGroup(kind) ?? this.fail(kind === 'angles' ? '<' : '(');
  }

  /** What was read since the mark, as typed. */
  textSince(mark: number): string {
    const read = this.items.slice(mark, this.index).filter((item) => !isComma(item));
    if (read.length === 0) return '';
    return joinLines(this.ending.source.text.slice(read[0].offset, endOf(read[read.length - 1])));
  }

  end(): void {
    if (!this.done) this.fail(this.ending.source.text[this.ending.offset] === ')' ? ')' : 'nothing more');
  }

  fail(wanted: string): never {
    const item = this.peek();
    const fix = item?.kind === 'name' ? didYouMean(item.value, this.asked) : undefined;
    throw new Unexpected(wanted, item, this.ending, fix);
  }

  /** Refuses these keywords: the language has them, and the product does not. */
  refuse(words: readonly string[], reason = 'is not supported'): void {
    const { place } = this;
    const word = this.accept(...words);
    if (word) throw new DmlError(`${word} ${reason}`, { place });
  }

  private advanceTo(index: number): void {
    this.index = isComma(this.items[index]) ? index + 1 : index;
    if (this.asked.length > 0) this.asked = [];
  }
}

function isComma(item: Item | undefined): boolean {
  return item !== undefined && !isGroup(item) && item.kind === 'symbol' && item.value === ',';
}
