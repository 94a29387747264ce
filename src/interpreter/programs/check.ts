// Finds mistakes of syntax without running anything.

import { DmlError } from '../../errors/dml-error.ts';
import type { Source } from '../../errors/place.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { groupBrackets } from '../../language/brackets.ts';
import { Cursor } from '../../language/cursor.ts';
import { BODY_WORDS, loneWord, readStatements, type Statement, sourceOf } from '../../language/reader.ts';
import type { Token } from '../../language/syntax.ts';
import { hasAmpersand } from '../ampersand.ts';
import { toDmlError } from '../failure.ts';
import { unsupportedError } from '../help/unsupported.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';
import { compileCommand, isAssignment } from '../statement.ts';
import { shortenedTo } from '../vocabulary.ts';
import { checkArguments } from './check-arguments.ts';
import type { ObjectNames } from './check-names.ts';
import { noSuchLabel } from './execute.ts';
import { compileInstruction } from './headers.ts';
import { parseDeclaration } from './locals.ts';
import { type Instruction, keywordOf, Lines, RoutineBuilder } from './routine.ts';

/** After one of these, any word may name a program. */
const BRINGERS = new Set(['INFILE', 'AW', 'DATABASE']);
const BLOCK_PARTS = new Set(['THEN', 'ELSE', 'DOEND', 'CASE', 'BREAK', 'CONTINUE']);

export class Checker {
  private readonly mistakes: DmlError[] = [];
  /** The names that the scripts define. */
  private readonly defined = new Set<string>();
  private mayDefineMore = false;
  /** Mistakes, unless the word turns out to name something. */
  private readonly doubts = new Map<DmlError, Token>();

  /** With `names`, it takes the objects that exist now for all that there are. */
  constructor(
    private readonly session: Session,
    private readonly names?: ObjectNames,
  ) {}

  /** The mistakes, in the order of their lines within each script. */
  finish(): DmlError[] {
    const { catalog, vocabulary } = this.session;
    const stands = (mistake: DmlError): boolean => {
      const word = this.doubts.get(mistake)?.value;
      if (word === undefined) return true;
      if (this.defined.has(word) || catalog.find(word)) return false;
      if (vocabulary.commands.has(word) || mistake.message.startsWith('expected')) return true;
      if (this.mayDefineMore || word.includes('!')) return false;
      mistake.fix ??= didYouMean(word, [
        ...vocabulary.commands.keys(),
        ...this.defined,
        ...catalog.objects.map(({ name }) => name),
      ]);
      return true;
    };
    return this.mistakes.filter(stands);
  }

  script(source: Source): void {
    this.routine(source, false);
  }

  /** `word` is the command that the body follows. */
  body(word: string, source: Source): void {
    if (word === 'PROGRAM') {
      this.routine(source, true);
      return;
    }
    const parse = this.session.vocabulary.commands.get(word)?.bodyParser?.();
    this.attempt(undefined, () => {
      for (const statement of readStatements(source)) {
        if (loneWord(statement.tokens) === 'END') return;
        this.attempt(statement, () => {
          parse?.(statement);
          this.arguments(statement);
        });
      }
    });
  }

  /** Says whether `work` found no mistake. */
  private attempt(statement: Statement | undefined, work: () => unknown, unless?: Token): boolean {
    try {
      work();
      return true;
    } catch (thrown) {
      this.add(toDmlError(thrown), statement, unless);
      return false;
    }
  }

  private add(mistake: DmlError, statement?: Statement, unless?: Token): void {
    mistake.place ??= statement;
    this.mistakes.push(mistake);
    if (unless) this.doubts.set(mistake, unless);
  }

  private routine(source: Source, isProgram: boolean): void {
    const first = this.mistakes.length;
    const lines = new Lines(readStatements(source));
    const builder = new RoutineBuilder(lines, isProgram);
    const jumps: Token[] = [];
    let [checked, isSound] = [0, true];
    for (let more = true; more; ) {
      const added = this.attempt(undefined, () => {
        const statement = lines.take();
        more = statement !== undefined;
        if (statement && !(isProgram && loneWord(statement.tokens) === 'END')) builder.add(statement);
      });
      if (!added) builder.abandonBlocks();
      isSound &&= added;
      for (; checked < builder.instructions.length; checked++) {
        const instruction = builder.instructions[checked];
        // What is left of a broken block would only repeat its mistake.
        if (isSound || !BLOCK_PARTS.has(keywordOf(instruction.statement) ?? '')) this.instruction(instruction, jumps);
      }
    }
    for (const statement of builder.declarations) {
      this.attempt(statement, () => this.defined.add(parseDeclaration(statement).name.value));
    }
    for (const place of jumps.filter(({ value }) => !builder.labels.has(value))) {
      this.add(Object.assign(noSuchLabel(place.value, builder.labels.keys()), { place }));
    }
    const lineOf = ({ position }: DmlError): number => position?.line ?? 0;
    for (const mistake of this.mistakes.splice(first).sort((a, b) => lineOf(a) - lineOf(b)))
      this.mistakes.push(mistake);
  }

  private shortened(word: string): Command | undefined {
    const { catalog, vocabulary } = this.session;
    return this.defined.has(word) || catalog.find(word) ? undefined : shortenedTo(word, vocabulary.commands);
  }

  private instruction(instruction: Instruction, jumps: Token[]): void {
    const { operation, statement, cases = [] } = instruction;
    const { vocabulary } = this.session;
    const { tokens } = statement;
    if (operation === 'jump' || operation === 'next') return;
    const [word, keyword] = [tokens[0], keywordOf(statement)];
    const command = keyword === undefined ? undefined : (vocabulary.commands.get(keyword) ?? this.shortened(keyword));
    const name = command?.name ?? '';
    const isSpliced = hasAmpersand(tokens);
    if (name === 'DEFINE' || name === 'COPYDFN') this.defined.add(tokens[1]?.value);
    if (name === 'RENAME') this.defined.add(tokens[2]?.value);
    if (BRINGERS.has(name) || (isSpliced && (name === 'DEFINE' || word.text === '&'))) this.mayDefineMore = true;
    if (keyword !== undefined && !command) {
      const unsupported = unsupportedError(keyword, ['command'], word);
      this.add(unsupported ?? new DmlError(`${keyword} is not a command or a program`), statement, word);
      return;
    }
    const parse = (): void => {
      if (command?.extension && !isSpliced) compileCommand(command, statement);
      else compileInstruction(vocabulary, instruction);
    };
    if (!this.attempt(statement, parse, command?.extension ? word : undefined) || isSpliced) return;
    const label = name === 'GOTO' ? tokens[1] : name === 'TRAP' ? tokens[2] : undefined;
    if (label) jumps.push(label);
    if (operation === 'run' && command && 'parseRaw' in command) return;
    for (const part of [statement, ...cases.map((branch) => branch.statement)]) {
      this.attempt(part, () => this.arguments(part));
    }
    for (const place of this.names?.among(command?.name, groupBrackets(tokens)) ?? []) {
      this.add(new DmlError(`${place.value} is not defined`, { place }), statement, place);
    }
    const body = BODY_WORDS.has(name) ? (statement.body ?? literalBody(statement)) : undefined;
    if (body) this.body(name, body);
  }

  private arguments(statement: Statement): void {
    const { tokens } = statement;
    if (hasAmpersand(tokens)) return;
    const items = groupBrackets(tokens);
    checkArguments(this.session, isAssignment(tokens) ? items : items.slice(1), (mistake, name) => {
      this.add(mistake, statement, name);
    });
  }
}

/** The body in a statement that gives it as a text, or as JOINLINES of texts. */
function literalBody({ tokens, source }: Statement): Source | undefined {
  const cursor = Cursor.over(tokens);
  cursor.take();
  const list = cursor.accept('JOINLINES') ? cursor.acceptGroup('parentheses') : cursor;
  const lines: string[] = [];
  while (list?.peek()?.kind === 'text') lines.push((list.take() as Token).value);
  return list?.done && lines.length > 0
    ? sourceOf(`${source.name} (${tokens[0].value} text)`, lines.join('\n'))
    : undefined;
}
