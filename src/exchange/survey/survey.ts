// From a sample to a model: which columns are measures, periods and dimensions, and what the user should check.
import { DmlError } from '../../errors/dml-error.ts';
import { DATE_ORDER } from '../load/date-text.ts';
import { DECIMAL_MARK, readFigure } from '../load/number-text.ts';
import { counted, folded, listed, quotingFix, type Source, shown, TOTAL_NAME } from '../table.ts';
import { type Chain, chainsOf, determines, fillOutline, isCodeOf, type Names, namesOf } from './chains.ts';
import { type Dating, datingOf, spanOf } from './dating.ts';
import { type Amounts, type Sample, type SampleColumn, sampleOf } from './sample.ts';
import {
  type Omitted,
  omittedRows,
  rowSums,
  sparingFilledRows,
  subtotalColumns,
  subtotalNames,
  suspectName,
} from './total-rows.ts';

export type Measure = SampleColumn & { readonly amounts: Amounts };

export interface Axis extends Chain {
  /** Why its values must not be added up, if so. */
  readonly apart?: string;
}

export interface Survey {
  /** The columns that are variables of their own. */
  readonly measures: readonly Measure[];
  /** The columns whose headers are the values of a dimension. */
  readonly across?: { readonly columns: readonly Measure[]; readonly dating?: Dating; readonly arePeriods: boolean };
  readonly time?: { readonly column: SampleColumn; readonly dating: Dating };
  readonly axes: readonly Axis[];
  readonly omitted: readonly Omitted[];
  /** The columns in which a blank stands for the name above it. */
  readonly filled: readonly SampleColumn[];
  readonly rowCount: number;
  /** The decimal mark, where only other columns show it. */
  readonly decimal?: string;
  /** What stops the script until the user has settled it. */
  readonly questions: readonly string[];
  readonly notes: readonly string[];
}

const MOST_VARIABLES = 6;
/** Each dimension with a total doubles the totals to store. */
const MOST_AXES = 6;
const MANY_VALUES = 200;
const YEAR_OR_DATE = /(?<!\d)(?:19|20)\d\d(?!\d)|(?<!\p{L})FY ?\d\d(?!\p{L})|^\d\d?[-/.]\d\d?[-/.]\d\d$/iu;
const RATE_HEADER = /%|(?<![a-z])(?:price|rate|ratio|percent(?:age)?|pct|average|avg|per|preis)(?![a-z])/i;
const REMARK_HEADER = /^(?:notes?|comments?|remarks?|memo|bemerkung)$/i;
const APART_HEADER = /^(?:scenario|version|currency|measure|metric|indicator|unit of measure|uom|szenario|währung)$/i;

const headersOf = (columns: readonly SampleColumn[]): string => listed(columns.map(({ header }) => header));

function isTotalColumn({ header }: SampleColumn): boolean {
  return header.split(/\s+/).some((word) => TOTAL_NAME.test(word));
}

function namesPeriod(header: string): boolean {
  return spanOf(header) >= 0 || YEAR_OR_DATE.test(header) || datingOf([header]) !== undefined;
}

class Surveyor {
  readonly notes: string[] = [];
  readonly questions: string[] = [];
  readonly used = new Set<SampleColumn>();
  /** Whether the rows add up to something else than the file's own total. */
  private isOffTotal = false;

  constructor(
    private readonly source: Source,
    private readonly sample: Sample,
  ) {}

  leaveOut(columns: readonly SampleColumn[], reason: string): void {
    if (columns.length > 0) this.notes.push(`Left out ${headersOf(columns)}: ${reason}.`);
    for (const column of columns) this.used.add(column);
  }

  /** The columns that IMPORT can find by their headers. */
  named(): readonly SampleColumn[] {
    const { columns } = this.sample;
    const counts = new Map<string, number>();
    for (const { header } of columns) counts.set(folded(header), (counts.get(folded(header)) ?? 0) + 1);
    const twins = columns.filter(({ header }) => counts.get(folded(header)) !== 1);
    if (twins.length > 0) {
      throw new DmlError(`${this.source.name} has several columns called ${shown(twins[0].header)}`, {
        fix: 'Give each its own header.',
      });
    }
    return columns;
  }

  measures(numeric: readonly Measure[]): Pick<Survey, 'measures' | 'across'> {
    const isRate = ({ header, texts }: Measure): boolean =>
      RATE_HEADER.test(header) || texts.some((text) => text.endsWith('%'));
    const sums = numeric.every(isRate) ? numeric : numeric.filter((column) => !isRate(column));
    this.leaveOut(
      numeric.filter((column) => !sums.includes(column)),
      'a sum of prices or rates would mean nothing',
    );
    if (sums.every(isRate)) this.notes.push(`Check ${headersOf(sums)}: a sum of prices or rates may mean nothing.`);
    const longer = subtotalColumns(sums.filter((column) => !isTotalColumn(column)));
    this.leaveOut(longer, 'columns for shorter periods add up to the same');
    const parts = sums.filter((column) => !isTotalColumn(column) && !longer.includes(column));
    const periods = parts.filter(({ header }) => namesPeriod(header));
    const arePeriods = periods.length > 1;
    if (!arePeriods && sums.length <= MOST_VARIABLES) return { measures: sums };
    const span = arePeriods
      ? parts.slice(parts.indexOf(periods[0]), parts.indexOf(periods[periods.length - 1]) + 1)
      : sums;
    if (arePeriods) this.leaveOut(sums.filter(isTotalColumn), 'it adds up other columns');
    const measures = arePeriods ? parts.filter((column) => !span.includes(column)) : [];
    const dating = measures.length === 0 || arePeriods ? datingOf(span.map(({ header }) => header)) : undefined;
    return { measures, across: { columns: span, dating, arePeriods } };
  }

  /** The mark that the script must give, and the questions that the amounts leave open. */
  decimal(measures: readonly Measure[], rows: ReadonlySet<number>): string | undefined {
    const { lines } = this.sample;
    for (const { header, texts, amounts } of measures) {
      const row = amounts.bad.find((bad) => rows.has(bad));
      if (row === undefined) continue;
      const cell = `${shown(texts[row])} in ${this.source.unit} ${lines[row]}, column ${shown(header)},`;
      this.questions.push(
        `${cell} is not a number. Correct the file, or add REJECTS 'rejects.csv' to the last IMPORT.`,
      );
    }
    const doubt = measures.find(({ amounts }) => amounts.doubtful);
    const marks = Object.keys(DECIMAL_MARK.ways).filter((mark) =>
      measures.every(({ amounts }) => amounts.marks.includes(mark)),
    );
    if (!doubt || marks.length === 1) return doubt && marks[0];
    const cell = `${shown(doubt.amounts.doubtful as string)} in column ${shown(doubt.header)}`;
    this.questions.push(`${cell} can be read two ways. Add DECIMAL '.' or DECIMAL ',' to the last IMPORT.`);
    return undefined;
  }

  askOrder(dating: Dating | undefined): void {
    if (!dating?.doubtful) return;
    const choices = dating.orders.map((order) => `DATEORDER '${order}' for ${DATE_ORDER.ways[order]}`).join(', or ');
    this.questions.push(`${shown(dating.doubtful)} can be read in several ways. Add to the last IMPORT ${choices}.`);
  }

  axes(columns: readonly Names[], rows: readonly number[], sums: Float64Array): Axis[] {
    const [codes, others] = [new Set<Names>(), columns.filter(({ count }) => count > 1)];
    for (const [index, code] of others.entries()) {
      const name = others[index + 1];
      if (!name || codes.has(others[index - 1]) || !isCodeOf(code, name)) continue;
      codes.add(code);
      const merges = determines(name, code) ? '' : ', and codes that share a name may be added together';
      this.leaveOut([code.column], `${shown(name.column.header)} stands for it${merges}`);
    }
    const candidates = (others.length > 0 ? others : columns.slice(0, 1)).filter(
      (names) => !codes.has(names) && !REMARK_HEADER.test(names.column.header),
    );
    const hasBlanks = (names: Names, index: number): boolean =>
      names.blanks > 0 && candidates[index - 1]?.column.index !== names.column.index - 1;
    const all = chainsOf(candidates.filter((names, index) => !hasBlanks(names, index)));
    const isSerial = ({ levels, size }: Chain): boolean =>
      levels.length === 1 && size > MANY_VALUES && size > rows.length * 0.9;
    const chains = (all.every(isSerial) ? all : all.filter((chain) => !isSerial(chain))).slice(0, MOST_AXES);
    for (const { levels } of chains) for (const { column } of levels) this.used.add(column);
    for (const { column, blanks, count } of columns) {
      if (this.used.has(column)) continue;
      const reason = blanks > 0 ? `it is blank in ${counted(blanks, 'row')}` : `it has ${counted(count, 'value')}`;
      this.leaveOut([column], reason);
    }
    return chains.map((chain) => ({ ...chain, apart: this.apartReason(chain, rows, sums) }));
  }

  private apartReason({ levels }: Chain, rows: readonly number[], sums: Float64Array): string | undefined {
    const { column } = levels[levels.length - 1];
    if (levels.length === 1 && APART_HEADER.test(column.header)) return 'its values are not parts of one whole';
    const subtotals = subtotalNames(column, rows, sums);
    const sure = subtotals.filter(({ count }) => count >= 3).map(({ text }) => text);
    if (sure.length > 0) return `some of its values add up others, such as ${shown(sure[0])}`;
    // A pivot table has each subtotal above its parts.
    const leading = this.isOffTotal ? subtotalNames(column, rows.toReversed(), sums) : [];
    const suspects = [
      ...[...leading.toReversed(), ...subtotals].map(({ text }) => text),
      ...levels.flatMap((level) => suspectName(level.column, rows) ?? []),
    ];
    if (suspects.length > 0 && (subtotals.length < MANY_VALUES / 10 || rows.length < MANY_VALUES)) {
      const omit = `OMIT (${shown(column.header)} = ${shown(suspects[0])})`;
      this.notes.push(
        `Check ${listed([...new Set(suspects)], 4)}: a subtotal would be counted twice. ${omit} on each IMPORT leaves one out.`,
      );
    }
    return undefined;
  }

  noteSecondTable(omitted: readonly Omitted[]): void {
    const again = omitted.find(({ column, text }) => folded(text) === folded(column.header));
    if (!again) return;
    const place = `${this.source.unit} ${this.sample.lines[again.rows[0]]}`;
    this.notes.push(`Check ${place}, where the header comes again: the rows below it are added to those above.`);
  }

  /** Compares the rows with the file's own grand total, where it has one. */
  tieOut(omitted: readonly Omitted[], measures: readonly Measure[], rows: readonly number[]): void {
    const totals = omitted.filter(
      ({ text, rows: own }) => own.length === 1 && TOTAL_NAME.test(text) && !/sub/i.test(text),
    );
    const row = totals.at(-1)?.rows[0];
    if (row === undefined || !this.sample.isWhole) return;
    const place = `${this.source.unit} ${this.sample.lines[row]}`;
    const given = measures.filter(({ amounts }) => !Number.isNaN(amounts.values[row]));
    const sumOf = ({ amounts }: Measure): number => rows.reduce((sum, each) => sum + (amounts.values[each] || 0), 0);
    const off = given.find((measure) => Math.abs(sumOf(measure) - measure.amounts.values[row]) > 0.005);
    if (off) {
      this.isOffTotal = true;
      const sum = Number(sumOf(off).toFixed(Math.min(off.amounts.places, 6)));
      this.notes.push(
        `Check ${shown(off.header)}: its rows add up to ${sum}, but the total in ${place} is ${off.texts[row]}.`,
      );
    } else if (given.length > 0) this.notes.push(`The rows add up to the file's own total in ${place}.`);
  }
}

export function surveyOf(source: Source): Survey {
  const sample = sampleOf(source);
  const surveyor = new Surveyor(source, sample);
  const columns = surveyor.named();
  const numeric = columns.filter((column): column is Measure => column.amounts !== undefined);
  if (numeric.length === 0) {
    if (sample.flaw) throw new DmlError(sample.flaw, { fix: quotingFix(source) });
    const cause = columns.length === 0 ? 'has no rows under its header' : 'has no column of amounts';
    const fix = 'The header must be one row, above the data. --skip gives the number of lines above it.';
    throw new DmlError(`${source.name} ${cause}`, {
      fix: columns.length === 0 ? fix : `Its columns are ${headersOf(columns)}. ${fix}`,
    });
  }
  const isAmount = (header: string): boolean => readFigure(header, '.') !== undefined && !namesPeriod(header);
  if (numeric.every(({ header }, index) => isAmount(header) && Number(header) !== index + 1)) {
    throw new DmlError(`${source.name} seems to have no header: its first row is ${headersOf(columns)}`, {
      fix: 'Add a row that names the columns.',
    });
  }
  if (!sample.isWhole) surveyor.notes.push(`Only the first ${counted(sample.lines.length, 'row')} were looked at.`);
  const { measures, across } = surveyor.measures(numeric);
  const loaded = [...measures, ...(across?.columns ?? [])];
  const sums = rowSums(
    loaded.map(({ amounts }) => amounts),
    sample.lines.length,
  );
  const textual = columns.filter(({ amounts }) => !amounts);
  const strays = omittedRows(textual, sums);
  const skipped = new Set(strays.flatMap(({ rows }) => rows));
  const rows = [...sums.keys()].filter((row) => !skipped.has(row));
  surveyor.tieOut(strays, loaded, rows);
  surveyor.noteSecondTable(strays);
  const detail = textual.find(({ texts }) => rows.every((row) => texts[row]));
  const filled = detail ? fillOutline(textual.slice(0, textual.indexOf(detail)), rows) : [];
  const omitted = detail ? sparingFilledRows(strays, filled, detail, rows) : strays;
  const datings = textual.map((column) => ({
    column,
    dating: datingOf(
      rows.map((row) => column.texts[row]),
      column.header,
    ),
  }));
  const dated = datings.filter((entry): entry is NonNullable<Survey['time']> => entry.dating !== undefined);
  const time = across?.arePeriods ? undefined : dated[0];
  surveyor.leaveOut(
    dated.filter((entry) => entry !== time).map(({ column }) => column),
    'the model has its periods already',
  );
  surveyor.askOrder(time?.dating ?? across?.dating);
  const names = datings.flatMap(({ column, dating }) => (dating ? [] : namesOf(column, rows)));
  const axes = surveyor.axes(names, rows, sums);
  const mark = surveyor.decimal(loaded, new Set(rows));
  const { notes, questions } = surveyor;
  return { measures, across, time, axes, omitted, filled, rowCount: rows.length, decimal: mark, questions, notes };
}
