// Papa Parse defines how a text file is read, and words every error. The body of a large UTF-8 file goes through
// DuckDB's strict scanner first, which is several times quicker; at any irregularity the scan starts again without it.
import { openSync } from 'node:fs';
import { DmlError } from '../../errors/dml-error.ts';
import { usingFile } from '../../errors/replace-file.ts';
import { attempt } from '../../errors/system.ts';
import type { Helper } from '../helper.ts';
import { unguarded } from '../spreadsheet-text.ts';
import type { Source, Visitor } from '../table.ts';
import { type Dialect, likeliestDialect, parse } from './dialect.ts';
import { Pace } from './pace.ts';
import { RowBatcher } from './rows.ts';
import { TextBlocks } from './text-blocks.ts';

const HEAD_CHARACTERS = 1 << 18;
const LONGEST_ROW = 1 << 24;
/** From here on, DuckDB saves more time than it takes to start. */
const LARGE_BYTES = 4 << 20;

export interface CsvOptions {
  readonly delimiter?: string;
  readonly encoding?: string;
  readonly skip?: number;
}

function linesIn(text: string, from: number, to: number): number {
  let count = 0;
  for (let at = text.indexOf('\n', from); at >= 0 && at < to; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** A carriage return at the very end may be half of a line break. */
function withPlainBreaks(text: string, isLast: boolean): string {
  return text.replace(isLast ? /\r+\n?/g : /\r+\n|\r(?!\r*$)/g, (found) =>
    found.endsWith('\n') ? '\n' : '\n'.repeat(found.length),
  );
}

/**
 * Whether DuckDB would pass over just so many lines to reach the body. It takes the file's first line break for the only
 * kind, and a quoted break for none, and when it loses count it finds no rows and no error.
 */
function canBeSkipped(raw: string, lineCount: number): boolean {
  const lines = raw.split(/(?<=\n|\r(?!\n))/, lineCount);
  const breaks = new Set(lines.map((line) => /\r?\n?$/.exec(line)?.[0]));
  return breaks.size === 1 && lines.every((line) => line.split('"').length % 2 === 1);
}

export class CsvSource implements Source {
  readonly unit = 'line';
  delimiter: string | undefined;
  private readonly pace = new Pace('parsed');
  readonly slowDown = this.pace.slowDown;

  constructor(
    readonly name: string,
    private readonly path: string,
    private readonly options: CsvOptions,
    private readonly helper: Helper,
  ) {}

  scan(visitor: Visitor): void {
    const take: Visitor['take'] = (batch) => {
      for (const labels of batch.labels) labels.fresh = labels.fresh.map(unguarded);
      visitor.take(batch);
    };
    usingFile(
      attempt(`read ${this.name}`, () => openSync(this.path, 'r')),
      (file) => this.scanBlocks(new TextBlocks(this.name, file, this.options.encoding), { ...visitor, take }),
    );
  }

  /** The first block, as it is and with plain line breaks, and its dialect from `start` on. */
  private sniff(
    blocks: TextBlocks,
    sought: readonly string[],
  ): Dialect & { first: string; plain: string; start: number } {
    const { delimiter, skip = 0 } = this.options;
    const first = blocks.next();
    const plain = withPlainBreaks(first, blocks.position >= blocks.size);
    let start = 0;
    for (let line = 0; line < skip && start < plain.length; line++)
      start = plain.indexOf('\n', start) + 1 || plain.length;
    return { first, plain, start, ...likeliestDialect(plain.slice(start, start + HEAD_CHARACTERS), sought, delimiter) };
  }

  private scanBlocks(blocks: TextBlocks, visitor: Visitor): void {
    const { size } = blocks;
    const { skip } = this.options;
    const isLarge = size >= LARGE_BYTES && this.pace.allowsDuckdb && !visitor.wantsRows;
    const sniff = this.sniff.bind(this, blocks, visitor.sought);
    const { first, plain, start, delimiter, rows, index } = isLarge ? this.helper.whileStarting(sniff) : sniff();
    let text = plain;
    if (index < 0) throw new DmlError(`${this.name} is empty${skip ? ` after line ${skip}` : ''}`);
    const headers = rows[index].fields.map(unguarded);
    const body = start + rows[index].end;
    let line = 1 + linesIn(text, 0, body);
    if (rows[index].misquoted) throw this.misquoted(1 + linesIn(text, 0, start + (rows[index - 1]?.end ?? 0)));
    this.delimiter = delimiter;

    if (isLarge && blocks.encoding === 'utf-8' && headers.at(-1) !== '' && canBeSkipped(first, line - 1)) {
      const rowBytes = (rows[rows.length - 1].end - rows[index].end) / (rows.length - 1 - index);
      const csv = { path: this.path, delimiter, skip: line - 1, headers, expectedRows: size / rowBytes };
      this.helper.scan(
        { kind: 'csv', ...csv, head: rows.slice(index + 1, -1).map(({ fields }) => fields) },
        this.pace.over(visitor),
      );
      return;
    }

    const batcher = new RowBatcher(headers, visitor, true);
    for (text = text.slice(body); ; ) {
      const parsed = parse(text, delimiter);
      // The last row may go on in the next block.
      if (!blocks.isDone) parsed.pop();
      let offset = 0;
      batcher.fraction = blocks.position / size;
      for (const { fields, end, misquoted } of parsed) {
        if (misquoted) {
          batcher.flush();
          throw this.misquoted(line);
        }
        batcher.add(fields, line);
        line += linesIn(text, offset, end);
        offset = end;
      }
      if (blocks.isDone) break;
      if (text.length - offset > LONGEST_ROW) throw this.misquoted(line);
      text = withPlainBreaks(text.slice(offset) + blocks.next(), blocks.isDone);
    }
    batcher.flush();
  }

  private misquoted(line: number): DmlError {
    return new DmlError(`${this.name}, line ${line}: a quoted field does not end where it should`, {
      fix: 'Close the quotation mark, and double any that is part of the text.',
    });
  }
}
