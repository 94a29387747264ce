// Output in pages. LINENUM is the number of the next line, so 1 means that the page has not begun: its margin and
// heading are printed when there is a line to follow them. What has been printed is never undone, so nor is the count.

import { type Cell, INTEGER } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import { sourceOf } from '../../language/reader.ts';
import { computedOption, integerOption, switchOption, textOption } from '../options/option.ts';
import { runScript } from '../programs/script.ts';
import type { Action, Command, Option } from '../records.ts';
import { bound, type Outfile, type Session } from '../session.ts';
import { LSIZE, MAX_WIDTH } from './options.ts';

const MOST = 2 ** 31 - 1;
const MOST_MARGIN = 10_000;

function ofOutfile<Value extends Cell>(option: Option<Value>): Option<Value> {
  return { ...option, perOutfile: true };
}

const PAGING: Option<number> = ofOutfile({
  ...switchOption('PAGING', false, 'Whether output is cut into pages, with margins and a heading.'),
  accept(on, session) {
    if (on && !session.option(PAGING)) session.setOption(LINENUM, 1);
    session.pager = session.state(Pager).write;
    return on;
  },
});
const PAGESIZE = ofOutfile(integerOption('PAGESIZE', 66, [1, MOST_MARGIN], 'The lines on a page, margins included.'));
const TMARGIN = ofOutfile(integerOption('TMARGIN', 2, [0, MOST_MARGIN], 'The blank lines at the top of a page.'));
const BMARGIN = ofOutfile(integerOption('BMARGIN', 1, [0, MOST_MARGIN], 'The blank lines at the foot of a page.'));
const PAGENUM = ofOutfile(integerOption('PAGENUM', 1, [0, MOST], 'The number of the page. It goes up as a page ends.'));
const LINENUM = ofOutfile(integerOption('LINENUM', 1, [1, MOST], 'The number of the next line on the page.'));
const PAGEPRG: Option<string> = ofOutfile({
  ...textOption('PAGEPRG', 'STDHDR', "The program or statement that prints the heading of each page, or 'NONE'."),
  accept: (text) => (text.toUpperCase() === 'DEFAULT' ? 'STDHDR' : text),
});
const LINESLEFT = computedOption(
  'LINESLEFT',
  INTEGER,
  'The lines that the page still has room for. It cannot be set.',
  (session) => (session.option(PAGING) ? linesLeft(session) : session.option(PAGESIZE)),
);

export const PAGING_OPTIONS: readonly Option[] = [
  PAGING,
  PAGESIZE,
  TMARGIN,
  BMARGIN,
  PAGENUM,
  LINENUM,
  LINESLEFT,
  PAGEPRG,
];

function linesLeft(session: Session): number {
  return session.option(PAGESIZE) - session.option(BMARGIN) - session.option(LINENUM) + 1;
}

class Pager {
  private heading = false;
  /** The outfiles whose last line is not finished. */
  private readonly open = new WeakSet<Outfile>();

  constructor(private readonly session: Session) {}

  readonly write = (text: string): void => {
    const { session } = this;
    const { outfile } = session;
    if (!session.option(PAGING)) {
      outfile.write(text);
      return;
    }
    for (const line of text.match(/[^\n]*\n|[^\n]+/g) ?? []) {
      if (!this.heading && !this.open.has(outfile)) this.makeRoom();
      outfile.write(line);
      if (!line.endsWith('\n')) this.open.add(outfile);
      else {
        this.open.delete(outfile);
        outfile.optionValues.set(LINENUM, session.option(LINENUM) + 1);
        if (linesLeft(session) < 1) this.endPage();
      }
    }
  };

  /** Fills the page with blank lines, unless it has not begun. */
  endPage(): void {
    const { session } = this;
    const { outfile } = session;
    if (this.heading || session.option(LINENUM) === 1) return;
    outfile.write('\n'.repeat(Math.max(0, linesLeft(session)) + session.option(BMARGIN)));
    this.open.delete(outfile);
    outfile.optionValues.set(LINENUM, 1).set(PAGENUM, session.option(PAGENUM) + 1);
  }

  private makeRoom(): void {
    const { session } = this;
    if (linesLeft(session) < 1) this.endPage();
    if (session.option(LINENUM) > 1) return;
    const program = session.option(PAGEPRG);
    this.heading = true;
    try {
      this.write('\n'.repeat(session.option(TMARGIN)));
      if (program.toUpperCase() !== 'NONE') runScript(session, sourceOf('PAGEPRG', program));
    } finally {
      this.heading = false;
    }
  }
}

function parseCount(cursor: Cursor, what: string, act: (session: Session, count?: number) => void): Action {
  const syntax = cursor.done ? undefined : cursor.expression();
  const expr = bound((binder) => syntax && binder.as(syntax, INTEGER));
  return (session) => {
    const count = expr(session)?.read() as number | undefined;
    if (count !== undefined && !(count >= 0)) {
      throw new DmlError(`${what} needs a count of lines that is not negative or NA`, { place: syntax });
    }
    act(session, count);
  };
}

export const BLANK: Command = {
  name: 'BLANK',
  signature: 'BLANK [n]',
  help: 'Prints n blank lines, or one.',
  example: 'BLANK 2',
  parse: (cursor) =>
    parseCount(cursor, 'BLANK', (session, count = 1) => {
      for (let line = 0; line < count; line++) {
        session.machine.pool.poll();
        session.print('');
      }
    }),
};

export function parsePageBreak(cursor: Cursor): Action {
  return parseCount(cursor, 'PAGE', (session, needed = Infinity) => {
    if (session.option(PAGING) && linesLeft(session) < needed) session.state(Pager).endPage();
  });
}

export const PAGE: Command = {
  name: 'PAGE',
  signature: 'PAGE [n]',
  help: 'While PAGING is on, ends the page. With n, only if fewer than n lines are left.',
  example: 'PAGE 12',
  parse: parsePageBreak,
};

const STANDARD_HEADING_WIDTH = 26;

export function printStandardHeading(session: Session): void {
  const width = Math.min(session.option(LSIZE), MAX_WIDTH);
  if (width < STANDARD_HEADING_WIDTH) throw new DmlError(`STDHDR needs an LSIZE of at least ${STANDARD_HEADING_WIDTH}`);
  const [, month, day, year, time] = new Date().toString().split(' ');
  const when = `${day}${month}${year.slice(2)}  ${time}`;
  session.print(`${when} ${'Page'.padStart(width - 8 - when.length)} ${session.option(PAGENUM)}\n`);
}

export const STDHDR: Command = {
  name: 'STDHDR',
  signature: 'STDHDR',
  help: 'Prints the standard page heading: the date, the time and the page number across LSIZE, then a blank line.',
  parse: () => printStandardHeading,
};
