// What could be typed next, judged from the tokens so far: an unfinished statement cannot be parsed.

import { readdirSync } from 'node:fs';
import { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { Valueset } from '../../cube/valueset.ts';
import { Variable } from '../../cube/variable.ts';
import { ifPossible } from '../../errors/system.ts';
import { quote, tokenize } from '../../language/lexer.ts';
import { sourceOf } from '../../language/reader.ts';
import { endOf, type Token } from '../../language/syntax.ts';
import { Definition } from '../../workspace/definition.ts';
import type { Topic } from '../records.ts';
import type { Session } from '../session.ts';
import { Workspaces } from '../workspaces/state.ts';

export interface Completion {
  /** Each choice replaces the text from here on. */
  readonly from: number;
  /** At most MOST_CHOICES. */
  readonly choices: string[];
  /** Whether some were left out. */
  readonly more: boolean;
}

const MOST_CHOICES = 500;

/** The words that start a line of a block, and have no record of their own. */
export const BLOCK_WORDS =
  'IF THEN ELSE FOR WHILE DO DOEND END SWITCH CASE BREAK CONTINUE TEMPSTAT ARGUMENT VARIABLE'.split(' ');
const BEFORE_DIMENSION = new Set([
  'LIMIT',
  'LMT',
  'MAINTAIN',
  'MNT',
  'SORT',
  'FOR',
  'DOWN',
  'ACROSS',
  'GROUP',
  'TEMPSTAT',
]);
const BEFORE_VALUE = new Set(['TO', 'ADD', 'KEEP', 'REMOVE', 'DELETE', 'EQ', 'NE', 'LT', 'LE', 'GT', 'GE']);
const BEFORE_FILE = new Set(['FILE', 'INFILE', 'OUTFILE', 'ATTACH', 'HISTORY', 'REJECTS']);

export function keywordsOf({ name, signature }: Topic): string[] {
  return (signature.match(/\b[A-Z]{2,}\b/g) ?? []).filter((word) => word !== name);
}

/** The tokens since the bracket that is still open, less any closed brackets, and the token before that bracket. */
function innermost(tokens: readonly Token[]): { inside: Token[]; callee?: Token } {
  const levels: { inside: Token[]; callee?: Token }[] = [{ inside: [] }];
  tokens.forEach((token, index) => {
    if (token.text === '(') levels.push({ inside: [], callee: tokens[index - 1] });
    else if (token.text === ')' && levels.length > 1) levels.pop();
    else if (token.text !== ',') levels[levels.length - 1].inside.push(token);
  });
  return levels[levels.length - 1];
}

function dimensionBehind(object: Named | undefined): Dimension | undefined {
  if (object instanceof Dimension) return object;
  return object instanceof Valueset ? object.dimension : object instanceof Variable ? object.type.dimension : undefined;
}

class Completer {
  private readonly inside: Token[];
  private readonly callee: Token | undefined;
  private readonly previous: Token | undefined;

  constructor(
    private readonly session: Session,
    private readonly tokens: readonly Token[],
  ) {
    ({ inside: this.inside, callee: this.callee } = innermost(tokens));
    this.previous = this.inside.at(-1);
  }

  /** What could follow an opening quote and the start of a text. */
  *texts(start: string): Generator<string> {
    if (BEFORE_FILE.has(this.previous?.value ?? '')) yield* this.files(start);
    else if (this.tokens[0]?.value === 'WHATIF' || this.callee?.value === 'INWHATIF') {
      const names = this.session.state(Workspaces).whatIfs.list.map(({ name }) => name);
      yield* names.filter((name) => name.toLowerCase().startsWith(start.toLowerCase())).map(quote);
    } else yield* this.values(start);
  }

  *words(start: string): Generator<string> {
    const { catalog, vocabulary } = this.session;
    const { tokens, previous } = this;
    const upper = start.toUpperCase();
    const inCase = (names: readonly string[], lower: boolean): string[] => {
      const fitting = [...new Set(names.filter((name) => name.startsWith(upper)))].sort();
      return (start ? start !== upper : lower) ? fitting.map((name) => name.toLowerCase()) : fitting;
    };
    const objects = (test: (object: Named) => boolean): string[] =>
      inCase(
        catalog.objects.filter(test).map(({ name }) => name),
        true,
      );
    const topics = (...maps: ReadonlyMap<string, Topic>[]): string[] =>
      inCase(
        maps.flatMap((map) => [...map.values()].map(({ name }) => name)),
        false,
      );
    const qualified = this.object(this.callee);
    if (tokens.length === 0) {
      yield* topics(vocabulary.commands);
      if (start)
        yield* [
          ...inCase(BLOCK_WORDS, false),
          ...objects(({ kind }) => kind === 'variable' || kind in vocabulary.invokers),
          ...topics(vocabulary.options),
        ];
    } else if (tokens[0].value === 'HELP') yield* topics(vocabulary.commands, vocabulary.functions, vocabulary.options);
    else if (tokens[0].value === 'EDIT') yield* objects((object) => object instanceof Definition);
    else if (previous && BEFORE_DIMENSION.has(previous.value))
      yield* objects(({ kind }) => ['dimension', 'valueset', 'composite'].includes(kind));
    else if (qualified instanceof Variable || (qualified instanceof Definition && qualified.kind === 'formula')) {
      if (this.object(previous) instanceof Dimension) yield* this.values(start);
      else
        yield* objects(
          (object) =>
            qualified.dimensions.some((own) => own === object) &&
            !this.inside.some(({ value }) => value === object.name),
        );
    } else {
      const record = vocabulary.functions.get(this.callee?.value ?? '') ?? vocabulary.commands.get(tokens[0].value);
      const keywords = inCase(record ? keywordsOf(record) : [], false);
      const values =
        previous && (BEFORE_VALUE.has(previous.value) || previous.kind === 'text') ? [...this.values(start)] : [];
      if (values.length > 0) yield* start ? [...values, ...keywords] : values;
      else if (tokens.length === 2 && BEFORE_DIMENSION.has(tokens[0].value) && keywords.length > 0) yield* keywords;
      else {
        const own = objects(({ kind }) =>
          previous?.value === 'USING' ? kind !== 'variable' && kind !== 'dimension' : true,
        );
        yield* [...own, ...(start || own.length === 0 ? keywords : [])];
        // What the user has defined is likelier than any of the hundreds of built-in names.
        if (start && own.length === 0)
          yield* [...topics(vocabulary.functions).map((name) => `${name}(`), ...topics(vocabulary.options)];
      }
    }
  }

  private object(token: Token | undefined): Named | undefined {
    return token?.kind === 'name' ? this.session.catalog.find(token.value) : undefined;
  }

  /** The values of the dimension that was named last. */
  private *values(start: string): Generator<string> {
    const dimension = this.inside.map((token) => dimensionBehind(this.object(token))).findLast(Boolean);
    if (!dimension) return;
    const lower = start.toLowerCase();
    let count = 0;
    for (const slot of dimension.members.order) {
      const label = dimension.label(slot);
      if (!label.toLowerCase().startsWith(lower)) continue;
      yield quote(label);
      if (++count > MOST_CHOICES) return;
    }
  }

  private *files(start: string): Generator<string> {
    const folder = start.slice(0, start.lastIndexOf('/') + 1);
    const entries = ifPossible(() => readdirSync(this.session.folder(folder), { withFileTypes: true }));
    for (const entry of entries ?? []) {
      const path = folder + entry.name;
      if (!path.startsWith(start) || (start === folder && entry.name.startsWith('.'))) continue;
      yield entry.isDirectory() ? quote(`${path}/`).slice(0, -1) : quote(path);
    }
  }
}

export function complete(session: Session, text: string): Completion {
  const statement = [...tokenize(sourceOf('input', text))].at(-1) ?? [];
  const last = statement.at(-1);
  const unclosed = statement.findIndex((token) => token.text === "'");
  const tail = text.slice(last ? endOf(last) : 0);
  let [from, found] = [text.length, [] as Iterable<string>];
  if (unclosed >= 0) {
    from = statement[unclosed].offset;
    found = new Completer(session, statement.slice(0, unclosed)).texts(text.slice(from + 1).replaceAll("\\'", "'"));
  } else if (tail === '' && last?.kind === 'name') {
    from = last.offset;
    found = new Completer(session, statement.slice(0, -1)).words(last.text);
  } else if (!/"[^\n]*$/.test(tail) && (tail !== '' || !last || last.kind === 'symbol')) {
    found = new Completer(session, /;|(?<!-[ \t]*)\n/.test(tail) ? [] : statement).words('');
  }
  const choices = [...new Set(found)];
  return { from, choices: choices.slice(0, MOST_CHOICES), more: choices.length > MOST_CHOICES };
}
