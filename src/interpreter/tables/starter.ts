// `prorata init`: a script that defines, imports, aggregates and reports what a file seems to hold.

import { extname } from 'node:path';
import { DmlError } from '../../errors/dml-error.ts';
import { oneLine } from '../../errors/printable.ts';
import { WorkbookSource } from '../../exchange/read/sheets.ts';
import { type FileOptions, fileSource } from '../../exchange/read/sources.ts';
import type { Dating } from '../../exchange/survey/dating.ts';
import { type Axis, type Measure, type Survey, surveyOf } from '../../exchange/survey/survey.ts';
import { listed, shown } from '../../exchange/table.ts';
import { quote } from '../../language/lexer.ts';
import { wrap } from '../../report/text.ts';
import { reservedWords } from '../commands/names.ts';
import { FAMILIES } from '../families.ts';
import { Session } from '../session.ts';
import { Vocabulary } from '../vocabulary.ts';
import { TableHelper } from './helper.ts';
import { type Model, type ModelDimension, reportLines } from './starter-reports.ts';

export interface StarterOptions extends FileOptions {
  /** What the file's name is relative to. The default is the working directory. */
  readonly directory?: string;
}

const LINE_WIDTH = 116;
const DENSE_CELLS = 100_000;
const MOST_PLACES = 6;
/** Words that mean something else where the script uses a name. */
const KEYWORDS = 'ACROSS ALL DOWN FROM GROUP HEADING HIERARCHY SPARSE TO TOTAL USING W WIDTH'.split(' ');

/** A statement that goes on over as many lines as its parts need. */
function statement(parts: readonly string[]): string {
  const lines = [parts[0]];
  for (const part of parts.slice(1).filter(Boolean)) {
    if (lines[lines.length - 1].length + part.length < LINE_WIDTH) lines[lines.length - 1] += ` ${part}`;
    else lines.push(`  ${part}`);
  }
  return lines.join(' -\n');
}

function comment(text: string): string[] {
  return wrap(oneLine(text), LINE_WIDTH).map((line) => `" ${line}`);
}

function enclosed(keyword: string, parts: readonly string[]): string[] {
  return parts.map(
    (part, index) => `${index === 0 ? `${keyword} (` : ''}${part}${index === parts.length - 1 ? ')' : ''}`,
  );
}

function oneOrMore(texts: readonly string[]): string {
  return texts.length === 1 ? quote(texts[0]) : `(${texts.map(quote).join(' ')})`;
}

function typeOf(columns: readonly Measure[]): string {
  const places = Math.max(...columns.map(({ amounts }) => amounts.places));
  if (places > MOST_PLACES) return 'DECIMAL';
  return places === 0 ? 'LONGINTEGER' : `NUMBER(18, ${Math.max(places, 2)})`;
}

class Starter implements Model {
  readonly dimensions: ModelDimension[] = [];
  readonly variables: Model['variables'][number][] = [];
  private readonly lines: string[] = [];
  private readonly columns: string[] = [];
  private readonly taken: Set<string>;

  /** `from` is the source with the options that every IMPORT takes. */
  constructor(
    private readonly survey: Survey,
    private readonly from: readonly string[],
    reserved: readonly string[],
  ) {
    this.taken = new Set([...reserved, ...KEYWORDS]);
  }

  script(): string[] {
    const { measures, across, time, axes, decimal, questions, rowCount } = this.survey;
    const { lines, dimensions } = this;
    const wide = across && this.defineAcross(across);
    if (time) this.columns.push(`${this.defineTime(time.dating, 'sum')} = ${quote(time.column.header)}`);
    for (const axis of axes) this.defineAxis(axis);
    const keys = dimensions.filter(({ name }) => name !== wide);
    const cells = keys.reduce((count, { size }) => count * size, 1);
    const names = keys.map(({ name }) => name).join(' ');
    const list =
      keys.length > 1 && cells > Math.max(DENSE_CELLS / (across?.columns.length ?? 1), rowCount * 8)
        ? `SPARSE <${names}>`
        : names;
    if (across) this.defineVariable('Amount', across.columns, `${wide} ${list}`.trim(), true);
    for (const measure of measures) {
      this.columns.push(`${this.defineVariable(measure.header, [measure], list, false)} = ${quote(measure.header)}`);
    }
    const variables = this.variables.map(({ name }) => name).join(' ');
    const appends = dimensions.some(({ role, isTime }) => isTime || role === 'apart');
    const options = [wide ? `ACROSS ${wide}` : '', appends ? 'APPEND' : '', decimal ? `DECIMAL '${decimal}'` : ''];
    lines.push(...questions.flatMap((question) => comment(`EDIT: ${question}`)));
    lines.push(statement([`IMPORT ${variables}`, ...this.from, ...enclosed('COLUMNS', this.columns), ...options]), '');
    const relations = dimensions.flatMap(({ name, top }) => (top ? `RELATION ${name}.parent` : []));
    if (relations.length > 0) {
      const map = this.nameFor('roll');
      lines.push(`DEFINE ${map} AGGMAP`, 'AGGMAP', ...relations, 'END', `AGGREGATE ${variables} USING ${map}`, '');
    }
    return [...lines, ...reportLines(this).map(statement)];
  }

  private nameFor(header: string): string {
    const words = header
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .replaceAll('ß', 'ss')
      .match(/[a-z0-9]+/g);
    const stem = (words?.join('_').slice(0, 40) ?? 'item').replace(/^(?=\d)/, 'n');
    let name = stem;
    for (let count = 1; this.taken.has(name.toUpperCase()); count++) name = `${stem}${count}`;
    this.taken.add(name.toUpperCase());
    return name;
  }

  private defineTime({ unit }: Dating, role: ModelDimension['role'], size = 24): string {
    const period = unit === 'DAY' ? 'MONTH' : unit;
    const name = this.nameFor(period);
    if (unit === 'DAY') this.lines.push('" Dates are added up by month. DAY, WEEK, QUARTER or YEAR would do as well.');
    this.lines.push(`DEFINE ${name} DIMENSION ${period}`, '');
    this.dimensions.push({ name, role, size, width: 10, isTime: true });
    return name;
  }

  private defineAcross({ columns, dating, arePeriods }: NonNullable<Survey['across']>): string {
    if (dating) return this.defineTime(dating, 'across', columns.length);
    const name = this.nameFor(arePeriods ? 'period' : 'measure');
    const headers = columns.map(({ header }) => header);
    this.lines.push(`DEFINE ${name} DIMENSION TEXT`, statement([`MAINTAIN ${name} ADD`, ...headers.map(quote)]), '');
    this.dimensions.push({
      name,
      role: 'across',
      size: columns.length,
      width: Math.max(...headers.map(({ length }) => length)),
    });
    return name;
  }

  private defineAxis({ levels, qualifies, size, apart }: Axis): void {
    const headers = levels.map(({ column }) => column.header);
    const name = this.nameFor(
      headers[headers.length - 1].replace(/^column [A-Z]+$|(?<=.)[ _]*(?:name|title|description|bezeichnung)$/i, ''),
    );
    const shownLevel = levels[apart ? levels.length - 1 : 0];
    const width = [...shownLevel.values].reduce((most, { length }) => Math.max(most, length), name.length);
    this.columns.push(`${name} = ${oneOrMore(qualifies ? headers : headers.slice(-1))}`);
    if (apart) {
      this.lines.push(...comment(`${name} has no total: ${apart}.`), `DEFINE ${name} DIMENSION TEXT`, '');
      this.dimensions.push({ name, role: 'apart', size, width });
      return;
    }
    let top = 'Total';
    while (levels.some(({ values }) => values.has(top.toUpperCase()))) top += '*';
    const hierarchy = [`LEVELS ${headers.map(quote).join(' ')}`, `TOP ${quote(top)}`, qualifies ? 'QUALIFY' : ''];
    this.lines.push(`DEFINE ${name} DIMENSION TEXT`, `DEFINE ${name}.parent RELATION ${name} <${name}>`);
    this.lines.push(statement([`IMPORT HIERARCHY ${name}.parent`, ...this.from, ...hierarchy]), '');
    this.dimensions.push({ name, role: 'total', top, size: size + 1, width, children: shownLevel.count });
  }

  private defineVariable(title: string, columns: readonly Measure[], list: string, isWide: boolean): string {
    const name = this.nameFor(title || 'amount');
    const largest = Math.max(
      ...columns.map(({ amounts }) => amounts.values.reduce((sum, value) => sum + Math.abs(value || 0), 1)),
    );
    const type = typeOf(columns);
    const places = Math.min(Math.max(...columns.map(({ amounts }) => amounts.places)), MOST_PLACES);
    this.lines.push(`DEFINE ${name} VARIABLE ${type}${list ? ` <${list}>` : ''}`);
    this.variables.push({ name, title, isWide, largest, places });
    return name;
  }
}

/** The text of a script for a CSV or xlsx file. Its comments say what was left out, and what to check. */
export function starterScript(file: string, { directory = process.cwd(), ...options }: StarterOptions = {}): string {
  if (extname(file).toLowerCase() === '.parquet') throw new DmlError('a script is written for a CSV or xlsx file only');
  const ignore = (): void => {};
  const session = new Session(new Vocabulary(FAMILIES), { directory, threads: 1, onOutput: ignore, onNotice: ignore });
  try {
    const source = fileSource(file, session.path(file), options, session.state(TableHelper));
    const survey = surveyOf(source);
    const notes = [...survey.notes];
    const others = source instanceof WorkbookSource ? source.sheetNames.filter((name) => name !== source.sheet) : [];
    const sheet = others.length > 0 ? (source as WorkbookSource).sheet : undefined;
    if (sheet)
      notes.unshift(`This is sheet ${shown(sheet)}. The workbook also has ${listed(others)}, which --sheet picks.`);
    if (survey.omitted.length > 0) notes.push('OMIT passes over the rows that are totals or remarks.');
    const filled = survey.filled.map(({ header }) => quote(header)).join(' ');
    if (filled) notes.push('Check FILLDOWN: it takes a blank there to mean the name above it.');
    const omissions = [...new Set(survey.omitted.map(({ column }) => column))].map((column) => {
      const texts = survey.omitted.filter((omitted) => omitted.column === column).map(({ text }) => text);
      return `${quote(column.header)} = ${oneOrMore(texts)}`;
    });
    const given = Object.entries({ ...options, sheet }).flatMap(([word, value]) => {
      return value === undefined ? [] : `${word.toUpperCase()} ${typeof value === 'number' ? value : quote(value)}`;
    });
    const from = [
      `FROM FILE ${quote(file)}`,
      ...given,
      ...enclosed('OMIT', omissions),
      filled && `FILLDOWN (${filled})`,
    ];
    const { vocabulary } = session;
    const body = new Starter(survey, from, reservedWords(vocabulary)).script();
    const edits =
      survey.questions.length > 0 ? ' It stops at the last IMPORT until you have made the edits marked there.' : '';
    return `${[...comment(`A first model of ${file}.${edits}`), ...notes.flatMap(comment), '', ...body].join('\n')}\n`;
  } finally {
    session.close();
  }
}
