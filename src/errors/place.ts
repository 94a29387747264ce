import { withoutPasswords } from './passwords.ts';

/** DML text and where it came from. A stored body keeps the line on which it began in its script. */
export interface Source {
  readonly name: string;
  readonly text: string;
  readonly firstLine: number;
  /** The object that it speaks for, if it is not that object's body. */
  readonly owner?: object;
}

/** A point in a source. Lines are counted only when somebody asks. */
export interface Place {
  readonly source: Source;
  readonly offset: number;
}

export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The whole line, without its line break or any password. */
  readonly text: string;
}

const lineStarts = new WeakMap<Source, number[]>();

export function locate({ source, offset }: Place): Position {
  let starts = lineStarts.get(source);
  if (!starts) {
    starts = [0, ...Array.from(source.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
    lineStarts.set(source, starts);
  }
  let line = 0;
  for (let past = starts.length; past - line > 1; ) {
    const middle = (line + past) >> 1;
    if (starts[middle] <= offset) line = middle;
    else past = middle;
  }
  return {
    file: source.name,
    line: source.firstLine + line,
    column: offset - starts[line] + 1,
    text: withoutPasswords(source.text.slice(starts[line], starts[line + 1]).replace(/[\r\n]+$/, '')),
  };
}
