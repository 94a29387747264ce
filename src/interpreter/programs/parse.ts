// PARSE, and INFO(PARSE ...).

import { BOOLEAN, type DataType, INTEGER, isNA, NA, TEXT, typeName } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import { readStatements, sourceOf } from '../../language/reader.ts';
import type { Syntax } from '../../language/syntax.ts';
import { headOf } from '../../language/syntax.ts';
import { type Answer, answerCell } from '../expression/answer.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert } from '../expression/convert.ts';
import { derived, dimensionsOf, type Expr } from '../expression/expr.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';

type Lists = Readonly<Record<'FORMULA' | 'DATA' | 'TYPE' | 'DIMENSION', readonly string[]>>;

class Parsed {
  /** The message of the error, if the text could not be parsed. */
  result: Lists | string | undefined;
}

function kindOf({ catalog }: Session, syntax: Syntax): string {
  const name = headOf(syntax);
  const kind = name ? catalog.find(name.value)?.kind : undefined;
  if (syntax.kind === 'call') return kind && kind !== 'program' ? 'QDR' : 'EXP';
  return kind?.toUpperCase() ?? 'EXP';
}

function parse(session: Session, text: string): Lists {
  const found: { text: string; kind: string; expr: Expr }[] = [];
  for (const { tokens } of readStatements(sourceOf('PARSE', text))) {
    for (const cursor = Cursor.over(tokens); !cursor.done; ) {
      const { mark } = cursor;
      const syntax = cursor.expression();
      found.push({ text: cursor.textSince(mark), kind: kindOf(session, syntax), expr: session.binder.bind(syntax) });
    }
  }
  return {
    FORMULA: found.map((one) => one.text),
    DATA: found.map(({ expr }) => typeName(expr.type)),
    TYPE: found.map(({ kind }) => kind),
    DIMENSION: dimensionsOf(found.map(({ expr }) => expr)).map(({ name }) => name),
  };
}

export const PARSE: Command = {
  name: 'PARSE',
  signature: [
    'PARSE text',
    'INFO(PARSE PARSEABLE | ERRORTEXT | NUMFORMULAS | NUMDIMS)',
    'INFO(PARSE FORMULA | DATA | TYPE | DIMENSION [n])',
  ].join('\n'),
  help: 'Cuts a text into expressions without evaluating them. INFO then gives the text, data type and kind of each, and their dimensions. A text that cannot be parsed is no error.',
  example: "PARSE '1 + 2, 3'\nSHOW INFO(PARSE FORMULA 1)",
  parse(cursor) {
    const syntax = cursor.expression();
    return (session) => {
      const text = session.binder.text(syntax).read();
      let result: Parsed['result'];
      try {
        result = parse(session, isNA(text) ? '' : String(text));
      } catch (error) {
        if (!(error instanceof DmlError)) throw error;
        result = error.message;
      }
      session.journal.set(session.state(Parsed), 'result', result);
    };
  },
};

export function parseInfo(args: Arguments): Expr {
  const parsed = args.session.state(Parsed);
  const word = args.cursor.expect(
    'PARSEABLE',
    'ERRORTEXT',
    'NUMFORMULAS',
    'NUMDIMS',
    'FORMULA',
    'DATA',
    'TYPE',
    'DIMENSION',
  );
  const ofLists = (type: DataType, parts: readonly Expr[], answer: (lists: Lists) => Answer): Expr =>
    derived(type, parts, () => (typeof parsed.result === 'object' ? answerCell(answer(parsed.result)) : NA));
  switch (word) {
    case 'PARSEABLE':
      return derived(BOOLEAN, [], () => (parsed.result ? Number(typeof parsed.result === 'object') : NA));
    case 'ERRORTEXT':
      return derived(TEXT, [], () => (typeof parsed.result === 'string' ? parsed.result : NA));
    case 'NUMFORMULAS':
      return ofLists(INTEGER, [], (lists) => lists.FORMULA.length);
    case 'NUMDIMS':
      return ofLists(INTEGER, [], (lists) => lists.DIMENSION.length);
    default: {
      if (!args.more) return ofLists(TEXT, [], (lists) => lists[word]);
      const index = convert(args.session, args.number(), INTEGER);
      return ofLists(TEXT, [index], (lists) => lists[word][(index.read() as number) - 1]);
    }
  }
}
