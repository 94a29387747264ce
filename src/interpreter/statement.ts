import { DmlError } from '../errors/dml-error.ts';
import { didYouMean } from '../errors/suggest.ts';
import { Cursor } from '../language/cursor.ts';
import { readStatements, type Statement } from '../language/reader.ts';
import type { Token } from '../language/syntax.ts';
import { withArticle } from '../workspace/catalog.ts';
import { hasAmpersand, substituting } from './ampersand.ts';
import { type AssignmentPlan, planAssignment } from './assignment.ts';
import { toDmlError } from './failure.ts';
import { unsupportedError } from './help/unsupported.ts';
import type { Action, Command } from './records.ts';
import { bound, type Session } from './session.ts';
import { shortenedTo, type Vocabulary } from './vocabulary.ts';

/** Parses a statement. The action runs it all or not at all, unless its command keeps what was finished. */
export function compileStatement(vocabulary: Vocabulary, statement: Statement): Action {
  const { tokens } = statement;
  const assigns = isAssignment(tokens);
  const command = !assigns && tokens[0].kind === 'name' ? vocabulary.commands.get(tokens[0].value) : undefined;
  if (hasAmpersand(tokens) && !(command && 'parseRaw' in command)) {
    const parts = substituting(tokens, (source) =>
      Array.from(readStatements(source), (part) => compileStatement(vocabulary, part)),
    );
    return (session) => {
      for (const part of parts(session)) part(session);
    };
  }
  if (assigns) {
    const plan = parseWholeAssignment(tokens);
    return asStep((session) => plan(session).store());
  }
  if (command && !command.extension) return compileCommand(command, statement);
  if (tokens[0].kind !== 'name') Cursor.over(tokens).fail('a command or an assignment');
  const action = bound(({ session }) => {
    const object = session.catalog.find(tokens[0].value);
    const invoke = object && vocabulary.invokers[object.kind];
    if (object && invoke) return asStep(invoke(object, statement), true);
    const meant = command ?? (object ? undefined : shortenedTo(tokens[0].value, vocabulary.commands));
    if (meant) return compileCommand(meant, statement);
    throw notACommand(session, tokens[0]);
  });
  return (session) => action(session)(session);
}

/** What a statement does under the names as they are now. It runs in an epoch of its own, within a step. */
export type Bound = () => unknown;

function parseWholeAssignment(tokens: readonly Token[]): (session: Session) => AssignmentPlan {
  const cursor = Cursor.over(tokens);
  const plan = planAssignment(cursor);
  cursor.end();
  return plan;
}

/** Parses a statement of a program or a block. Its writes share the journal's records with those before if they can. */
export function compileInner(vocabulary: Vocabulary, statement: Statement): (session: Session) => Bound {
  const { tokens } = statement;
  if (isAssignment(tokens) && !hasAmpersand(tokens)) {
    const plan = parseWholeAssignment(tokens);
    return (session) => plan(session).storeInStep;
  }
  const action = compileStatement(vocabulary, statement);
  return (session) => () => action(session);
}

export function compileCommand(command: Command, statement: Statement): Action {
  if ('parseRaw' in command) return asStep(command.parseRaw(statement), command.keepsFinished);
  const cursor = Cursor.over(statement.tokens);
  cursor.take();
  const action = command.parse(cursor, statement);
  cursor.end();
  return asStep(action, command.keepsFinished);
}

function asStep(action: Action, keepsFinished = false): Action {
  return (session) => {
    if (!session.journal.keeping) return session.afresh(action);
    const work = (): void => session.afresh(action);
    if (keepsFinished) session.journal.together(work);
    else session.journal.atomically(work);
  };
}

/** `name =` or `name(...) =`, whatever the name: no command has that shape. */
export function isAssignment(tokens: readonly Token[]): boolean {
  let [index, depth] = [1, 0];
  for (; index < tokens.length && (depth > 0 || (index === 1 && tokens[1].text === '(')); index++) {
    depth += tokens[index].text === '(' ? 1 : tokens[index].text === ')' ? -1 : 0;
  }
  return tokens[index]?.text === '=';
}

function notACommand({ catalog, vocabulary }: Session, word: Token): DmlError {
  const object = catalog.find(word.value);
  if (object) {
    return new DmlError(`${object.name} is ${withArticle(object.kind)}, not a command`, {
      place: word,
      fix: `To see it, write REPORT ${word.text}; to change it, ${word.text} = expression.`,
    });
  }
  const unsupported = unsupportedError(word.value, ['command'], word);
  if (unsupported) return unsupported;
  const runnable = catalog.objects.filter(({ kind }) => vocabulary.invokers[kind]);
  const names = [...vocabulary.commands.values(), ...runnable].map(({ name }) => name);
  return new DmlError(`${word.value} is not a command or a program`, {
    place: word,
    fix: didYouMean(word.value, names),
  });
}

/** Errors that have left the statement in which they arose. */
const climbing = new WeakSet<DmlError>();

/** Whatever a statement threw, as a DmlError with a place and a chain of calls. */
export function failureIn(statement: Statement | undefined, thrown: unknown): DmlError {
  const error = toDmlError(thrown);
  const inOtherText = error.place && error.place.source.name !== statement?.source.name;
  if (statement && (climbing.has(error) || inOtherText)) error.calls.push(statement);
  else error.place ??= statement;
  climbing.add(error);
  return error;
}

/** Runs `work` on behalf of a statement, which answers for whatever it throws. */
export function runAs<Result>(session: Session, statement: Statement, work: (session: Session) => Result): Result {
  const outer = session.statement;
  session.statement = statement;
  try {
    return work(session);
  } catch (thrown) {
    throw failureIn(statement, thrown);
  } finally {
    session.statement = outer;
  }
}

export function runStatement(session: Session, statement: Statement): void {
  runAs(session, statement, () => {
    session.machine.pool.poll();
    compileStatement(session.vocabulary, statement)(session);
  });
}
