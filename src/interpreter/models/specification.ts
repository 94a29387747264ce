// A model's text as syntax. Nothing here looks up an object.
import type { Axis } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place, Source } from '../../errors/place.ts';
import { Cursor } from '../../language/cursor.ts';
import { readStatements, type Statement, textOf } from '../../language/reader.ts';
import { endOf, type Name, type Syntax } from '../../language/syntax.ts';
import { hasAmpersand } from '../ampersand.ts';
import { parseUsedAxis } from '../commands/dimension-list.ts';
import type { Binder } from '../expression/binder.ts';
import { isAssignment } from '../statement.ts';

export interface EquationSyntax extends Place {
  /** Its place among the model's statements, from 1. */
  readonly number: number;
  readonly text: string;
  readonly left: Syntax;
  readonly right: Syntax;
  readonly across?: (binder: Binder) => Axis;
}

export interface Specification {
  /** The text of each statement. A line that is only a comment counts as one. */
  readonly statements: string[];
  readonly dimensions: Name[];
  included?: Name;
  readonly equations: EquationSyntax[];
}

function parseEquation(cursor: Cursor, statement: Statement, number: number): EquationSyntax {
  const { tokens, source, offset } = statement;
  if (!isAssignment(tokens)) cursor.accept('SET');
  if (!tokens.some(({ kind, value }) => kind === 'symbol' && value === '=')) {
    throw new DmlError('a model holds only DIMENSION, INCLUDE and equations', { place: statement });
  }
  const left = cursor.expression();
  cursor.expect('=');
  const right = cursor.expression();
  const across = cursor.accept('ACROSS') ? parseUsedAxis(cursor) : undefined;
  return { source, offset, number, text: textOf(tokens), left, right, across };
}

function addStatement(specification: Specification, statement: Statement): void {
  const { statements, dimensions, equations } = specification;
  const refuse = (message: string): never => {
    throw new DmlError(message, { place: statement });
  };
  if (hasAmpersand(statement.tokens)) refuse('a model cannot use & substitution');
  const number = statements.push(textOf(statement.tokens));
  const cursor = Cursor.over(statement.tokens);
  const word = isAssignment(statement.tokens) ? undefined : cursor.accept('DIMENSION', 'INCLUDE');
  if (!word) equations.push(parseEquation(cursor, statement, number));
  else if (equations.length > 0) refuse(`${word} must come before the first equation`);
  else if (specification.included || (word === 'INCLUDE' && dimensions.length > 0)) {
    refuse('a model has either DIMENSION statements or one INCLUDE, whose dimensions it inherits');
  } else if (word === 'INCLUDE') specification.included = cursor.name('a model');
  else for (const name of cursor.names('a dimension')) dimensions.push(name);
  cursor.end();
}

function emptySpecification(): Specification {
  return { statements: [], dimensions: [], equations: [] };
}

export function statementParser(): (statement: Statement) => void {
  const specification = emptySpecification();
  return (statement) => addStatement(specification, statement);
}

const parsed = new WeakMap<Source, Specification>();

export function parseSpecification(source: Source | undefined): Specification {
  if (!source) return emptySpecification();
  const known = parsed.get(source);
  if (known) return known;
  const specification = emptySpecification();
  let read = 0;
  const addCommentsUpTo = (offset: number): void => {
    const lines = source.text.slice(read, offset).split(/\r\n?|\n/);
    for (const line of lines.slice(read > 0 ? 1 : 0))
      if (line.includes('"')) specification.statements.push(line.trim());
  };
  for (const statement of readStatements(source)) {
    addCommentsUpTo(statement.offset);
    addStatement(specification, statement);
    read = endOf(statement.tokens[statement.tokens.length - 1]);
  }
  addCommentsUpTo(source.text.length);
  parsed.set(source, specification);
  return specification;
}
