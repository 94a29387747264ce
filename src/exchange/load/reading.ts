// What the parts of one import share: the source, what is known of its spelling, and the bad rows.
import type { DateStyle } from '../../cube/date-style.ts';
import { DmlError } from '../../errors/dml-error.ts';
import {
  type Batch,
  counted,
  folded,
  nameless,
  quotingFix,
  type Request,
  type Source,
  type Summing,
  shown,
  TOTAL_NAME,
  textOf,
  UNREAD,
} from '../table.ts';
import { Convention, type Wording } from './convention.ts';
import { requireColumn } from './headers.ts';
import { rejectedLine, rejectsFile } from './rejects.ts';

/** The rows that hold one of these texts in this column are no part of the table. */
export interface Omission {
  readonly header: string;
  readonly texts: readonly string[];
}

export interface ReadingOptions {
  readonly decimal?: string;
  readonly dateOrder?: string;
  /** Bad rows are set aside, and do not stop the import. */
  readonly rejects?: boolean;
  /** The headers of the columns in which a blank stands for the text above it. */
  readonly filled?: readonly string[];
  readonly omissions?: readonly Omission[];
}

export interface Surroundings {
  readonly dateStyle: DateStyle;
  /** Called after each batch. It may throw, to stop the import. */
  progress(task: string, fraction: number | undefined): void;
}

/** What is wrong with a cell or a row. It is far cheaper than an error, and a file may have a million. */
export interface Flaw {
  readonly reason: string;
  readonly fix?: () => string | undefined;
}

/** One scan's work. It changes nothing outside itself, so it can be dropped and begun again. */
export interface Pass {
  /** Reads a batch's cells, and calls `Reading.flag` on the bad ones. */
  read(batch: Batch): void;
  /** Takes in the rows that are not in `Reading.passedOver`. */
  keep(batch: Batch): void;
  /** Present if it only adds up rows. */
  readonly exempt?: Summing['exempt'];
}

const AGAIN = Symbol('scan again');

export class Reading {
  headers: readonly string[] = [];
  rowsRead = 0;
  /** The rows of the present batch that are bad, or omitted. */
  readonly passedOver = new Set<number>();
  private omitted = 0;
  /** For each label column that is filled down, the code of its last text. */
  private above = new Map<number, number>();
  /** For each omission: its label column, and by code whether the text is one of its own. */
  private filters: { input: number; texts: Set<string>; matches: boolean[] }[] = [];
  /** By row of the present batch, its first flaw. */
  private readonly flawed = new Map<number, Flaw & { readonly header?: string }>();
  /** The lines of the file of rejected rows, without its header. */
  rejected: string[] = [];
  private request: Request = { labels: [], figures: [] };
  private batch: Batch | undefined;
  /** By label column, all its texts so far. */
  private texts: string[][] = [];
  /** By label column, the codes of its blank texts. */
  private blanks: Set<number>[] = [];
  private readonly conventions = new Map<string, Convention>();
  /** By line, the rows that an earlier scan found to clash with others, and how many of them this scan knew of. */
  private readonly clashes = new Map<number, Flaw>();
  private clashesKnown = 0;

  constructor(
    readonly source: Source,
    readonly options: ReadingOptions,
    readonly surroundings: Surroundings,
  ) {}

  /** Scans the source until a scan has read every cell as the whole of its column requires. */
  run<Work extends Pass>(sought: readonly string[], begin: () => Work, ragged = false): Work {
    for (;;) {
      try {
        return this.scan(sought, begin, ragged);
      } catch (error) {
        if (error !== AGAIN && !(error instanceof DmlError && this.slowDown(error))) throw error;
      }
    }
  }

  /** Asks for a column of names. It returns the index in each batch's `labels`. */
  wantLabels(column: number): number {
    this.texts.push([]);
    this.blanks.push(new Set());
    return this.request.labels.push(column) - 1;
  }

  wantFigures(column: number): number {
    return this.request.figures.push(column) - 1;
  }

  textsOf(labels: number): readonly string[] {
    return this.texts[labels];
  }

  /** The one convention of all the cells that belong to `owner`. It outlasts a scan. */
  convention(wording: Wording, owner: string): Convention {
    const key = `${wording.option} ${owner}`;
    const given = wording.option === 'DECIMAL' ? this.options.decimal : this.options.dateOrder;
    if (!this.conventions.has(key)) this.conventions.set(key, new Convention(wording, given));
    return this.conventions.get(key) as Convention;
  }

  /** A row of the present batch, or the header row if it is negative. */
  where(row: number, header?: string): string {
    const { name, unit } = this.source;
    if (row < 0) return `${name}, header`;
    return `${name}, ${unit} ${this.batch?.lines[row]}${header === undefined ? '' : `, column ${shown(header)}`}`;
  }

  flag(row: number, flaw: Flaw, header?: string): void {
    if (this.passedOver.has(row)) return;
    this.passedOver.add(row);
    this.flawed.set(row, { ...flaw, header });
  }

  /** For a row that is found to be bad only while it is being kept. The next scan leaves it out from the start. */
  clash(row: number, flaw: Flaw): void {
    if (!this.options.rejects) throw new DmlError(`${this.where(row)}: ${flaw.reason}`, { fix: flaw.fix });
    if (this.slowDown()) throw AGAIN;
    const line = this.batch?.lines[row] as number;
    if (!this.clashes.has(line)) this.clashes.set(line, flaw);
  }

  get summary(): string {
    const rejected = this.rejected.length > 0 ? `, ${this.rejected.length.toLocaleString('en-US')} rejected` : '';
    const omitted = this.filters.length > 0 ? `, ${this.omitted.toLocaleString('en-US')} omitted` : '';
    return `${this.source.name}: ${counted(this.rowsRead, 'row')} read${omitted}${rejected}`;
  }

  get rejectsText(): string {
    const { labels, figures } = this.request;
    // A text file's bad rows are written in full, even if this scan had none and so saw only some columns.
    const headers =
      this.batch?.rows || this.source.unit === 'line'
        ? this.headers
        : [...labels, ...figures].map((column) => this.headers[column]);
    return rejectsFile(this.source, headers, this.rejected);
  }

  /** What a hasty scan learned of the spelling is forgotten, since it cannot say which cell showed it. */
  private slowDown(error?: DmlError): boolean {
    const wasHasty = this.source.slowDown?.(error) ?? false;
    if (wasHasty) this.conventions.clear();
    return wasHasty;
  }

  private scan<Work extends Pass>(sought: readonly string[], begin: () => Work, ragged: boolean): Work {
    [this.rowsRead, this.omitted, this.texts, this.clashesKnown] = [0, 0, [], this.clashes.size];
    this.request = { labels: [], figures: [] };
    [this.rejected, this.blanks] = [[], []];
    for (const convention of this.conventions.values()) convention.beginScan();
    let pass: Work | undefined;
    this.source.scan({
      sought,
      ragged,
      choose: (headers) => {
        this.headers = headers;
        this.filters = (this.options.omissions ?? []).map(({ header, texts }) => {
          return {
            input: this.wantLabels(requireColumn(this, header)),
            texts: new Set(texts.map(folded)),
            matches: [],
          };
        });
        pass = begin();
        const filled = (this.options.filled ?? []).map((header) => requireColumn(this, header));
        const amounts = filled.find((column) => this.request.figures.includes(column));
        if (amounts !== undefined)
          throw new DmlError(`FILLDOWN is for names, and ${shown(headers[amounts])} holds amounts`);
        this.above = new Map(
          this.request.labels.flatMap((column, input) => (filled.includes(column) ? [[input, -1]] : [])),
        );
        const { exempt } = pass;
        const isPlain = this.filters.length + filled.length === 0;
        return {
          ...this.request,
          summing: exempt && isPlain ? { exempt, decimal: this.options.decimal } : undefined,
        };
      },
      take: (batch) => this.take(batch, pass as Work),
    });
    for (const convention of this.conventions.values()) convention.settle();
    if (this.clashes.size > this.clashesKnown) throw AGAIN;
    return pass as Work;
  }

  private take(batch: Batch, pass: Pass): void {
    const { flawed } = this;
    this.batch = batch;
    flawed.clear();
    this.passedOver.clear();
    for (const [input, { fresh }] of batch.labels.entries()) {
      for (const text of fresh) {
        if (text.trim() === '') this.blanks[input].add(this.texts[input].length);
        this.texts[input].push(text);
      }
    }
    const empty = this.source.unit === 'line' ? this.emptyRows(batch) : [];
    // A row is omitted for what it holds, or for the name that is filled down into it.
    this.omit(batch);
    this.fillDown(batch);
    this.omit(batch);
    this.omitted += this.passedOver.size - empty.filter((row) => this.passedOver.has(row)).length;
    for (const [row, reason] of batch.flaws ?? []) this.flag(row, { reason, fix: () => quotingFix(this.source) });
    for (let row = 0; row < batch.count && this.clashesKnown > 0; row++) {
      const clash = this.clashes.get(batch.lines[row]);
      if (clash) this.flag(row, clash);
    }
    pass.read(batch);
    for (const convention of this.conventions.values()) if (convention.hasLearned) throw AGAIN;
    if (flawed.size > 0) this.reject(batch);
    pass.keep(batch);
    this.rowsRead += batch.covered ?? batch.count;
    for (const row of empty) this.rowsRead -= batch.weights?.[row] ?? 1;
    this.surroundings.progress(
      `Reading ${this.source.name}${this.rowsRead > 0 ? `: ${counted(this.rowsRead, 'row')}` : ''}`,
      batch.fraction,
    );
  }

  private omit({ count, labels }: Batch): void {
    for (const { input, texts, matches } of this.filters) {
      const { codes } = labels[input];
      for (const text of this.texts[input].slice(matches.length)) matches.push(texts.has(folded(text)));
      for (let row = 0; row < count; row++) if (matches[codes[row]]) this.passedOver.add(row);
    }
  }

  /** In the columns that are read. */
  private holdsAnything({ labels, figures }: Batch, row: number): boolean {
    return (
      labels.some(({ codes }, input) => !this.blanks[input].has(codes[row])) ||
      figures.some(({ digits, places, texts }) =>
        places[row] === UNREAD ? texts[digits[row]].trim() !== '' : !Number.isNaN(digits[row]),
      )
    );
  }

  /** A text file's empty rows are not counted. DuckDB sees only the columns that are read, so those decide. */
  private emptyRows(batch: Batch): number[] {
    const rows: number[] = [];
    if (this.blanks.some(({ size }) => size === 0)) return rows;
    const [first, blanks] = [batch.labels.at(0)?.codes, this.blanks[0]];
    for (let row = 0; row < batch.count; row++) {
      if ((!first || blanks.has(first[row])) && !this.holdsAnything(batch, row) && !batch.flaws?.has(row))
        rows.push(row);
    }
    return rows;
  }

  /** An empty row stays empty, or it would clear the cell of the name above it. */
  private fillDown(batch: Batch): void {
    for (const [input, first] of this.above) {
      const { codes } = batch.labels[input];
      let last = first;
      for (let row = 0; row < batch.count; row++) {
        if (!this.blanks[input].has(codes[row])) last = codes[row];
        else if (last >= 0 && this.holdsAnything(batch, row)) codes[row] = last;
      }
      this.above.set(input, last);
    }
  }

  private reject(batch: Batch): void {
    if (this.slowDown()) throw AGAIN;
    for (const [row, { reason, fix, header }] of [...this.flawed].sort(([one], [other]) => one - other)) {
      if (!this.options.rejects) {
        const advice = [
          this.omitAdvice(batch, row) ?? fix?.(),
          "REJECTS 'file.csv' loads the good rows and lists the others.",
        ]
          .filter(Boolean)
          .join(' ');
        throw new DmlError(`${this.where(row, header)}: ${reason}`, { fix: advice });
      }
      const why = header === undefined ? reason : `column ${shown(header)}: ${reason}`;
      this.rejected.push(rejectedLine(this.source, batch, row, this.texts, why));
    }
  }

  /** For a row that looks like a total or a remark. */
  private omitAdvice({ rows }: Batch, row: number): string | undefined {
    const texts = rows?.[row].map((field) => textOf(field).trim()) ?? [];
    const isRemark = texts.filter(Boolean).length === 1 && this.headers.length > 1;
    const column = texts.findIndex((text) => (isRemark ? text : TOTAL_NAME.test(text)));
    if (column < 0) return undefined;
    const pair = `${shown(this.headers[column] || nameless(column))} = ${shown(texts[column])}`;
    return `If the row is a ${isRemark ? 'remark' : 'total'}, OMIT (${pair}) passes over it.`;
  }
}
