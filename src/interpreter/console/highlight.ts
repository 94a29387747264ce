import { isOperatorWord } from '../../language/expression.ts';
import { tokenize } from '../../language/lexer.ts';
import { sourceOf } from '../../language/reader.ts';
import { endOf, type Token } from '../../language/syntax.ts';
import { FAMILIES } from '../families.ts';
import { isAssignment } from '../statement.ts';
import { Vocabulary } from '../vocabulary.ts';
import { BLOCK_WORDS, keywordsOf } from './completion.ts';

/** A stretch of text and its part of speech. */
export interface Highlight {
  readonly from: number;
  readonly to: number;
  readonly kind: 'command' | 'keyword' | 'function' | 'number' | 'text' | 'comment';
}

let builtIns: Vocabulary | undefined;

function highlightStatement(tokens: readonly Token[], { commands, functions }: Vocabulary): Highlight[] {
  const command = isAssignment(tokens) ? undefined : commands.get(tokens[0].value);
  const keywords = command ? keywordsOf(command) : [];
  const kindOf = ({ kind, value }: Token, index: number): Highlight['kind'] | undefined => {
    if (kind !== 'name') return kind === 'number' || kind === 'text' ? kind : undefined;
    if (index === 0 && !isAssignment(tokens) && (command || BLOCK_WORDS.includes(value))) return 'command';
    if (functions.has(value) && tokens[index + 1]?.text === '(') return 'function';
    return isOperatorWord(value) || keywords.includes(value) ? 'keyword' : undefined;
  };
  return tokens.flatMap((token, index) => {
    const kind = kindOf(token, index);
    return kind ? { from: token.offset, to: endOf(token), kind } : [];
  });
}

/** The parts of one line of DML that have a colour, from left to right. The line may be unfinished. */
export function highlight(line: string): Highlight[] {
  builtIns ??= new Vocabulary(FAMILIES);
  const statements = [...tokenize(sourceOf('line', line))];
  const tokens = statements.flat();
  const found = statements.flatMap((statement) => highlightStatement(statement, builtIns as Vocabulary));
  const unclosed = tokens.find(({ text }) => text === "'")?.offset;
  const from = unclosed ?? line.indexOf('"', tokens.length > 0 ? endOf(tokens[tokens.length - 1]) : 0);
  if (from < 0) return found;
  return [
    ...found.filter(({ to }) => to <= from),
    { from, to: line.length, kind: unclosed === undefined ? 'comment' : 'text' },
  ];
}
