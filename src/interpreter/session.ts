import { dirname, resolve } from 'node:path';
import type { DateStyle } from '../cube/date-style.ts';
import { Journal } from '../cube/journal.ts';
import type { Resources } from '../cube/named.ts';
import type { Cell } from '../cube/types.ts';
import { DmlError } from '../errors/dml-error.ts';
import { Machine, type MachineOptions } from '../kernels/machine.ts';
import type { Statement } from '../language/reader.ts';
import { Catalog } from '../workspace/catalog.ts';
import type { Progress } from './api.ts';
import { Confinement } from './confinement.ts';
import { Binder } from './expression/binder.ts';
import { DateSettings } from './options/dates.ts';
import type { Option } from './records.ts';
import type { Vocabulary } from './vocabulary.ts';

export interface SessionOptions extends MachineOptions {
  readonly directory: string;
  readonly confine?: boolean;
  readonly sql?: boolean;
  readonly onOutput: (text: string) => void;
  readonly onNotice: (line: string) => void;
  readonly onProgress?: (progress: Progress) => void;
}

/** A place that results go to. Each has its own page layout and line count. */
export class Outfile {
  readonly optionValues = new Map<Option, Cell>();
  /** False while the reader throws the output away, so that a long report can end early. */
  isRead = (): boolean => true;

  constructor(readonly write: (text: string) => void) {}
}

/** What a family keeps between statements. */
export interface FamilyState {
  /** Called when the engine closes. */
  close?(): void;
}

/** The state of one engine. Families keep their own in `state`, so this class knows none of them. */
export class Session implements Resources {
  readonly journal = new Journal();
  readonly catalog = new Catalog(this.journal);
  readonly machine: Machine;
  /** Binds names as the running program sees them. */
  binder: Binder;
  /** What file names are relative to. */
  directory: string;
  /** Takes traces instead, while there is a DBGOUTFILE. */
  debugOutput: ((text: string) => void) | undefined;
  /** Where results go. OUTFILE puts another here, and later puts this one back. */
  outfile: Outfile;
  /** Cuts output into pages, from the time that PAGING is first set. */
  pager: ((text: string) => void) | undefined;
  /** Hears of each top-level statement that succeeds. */
  onFinished: ((statement: Statement) => void) | undefined;
  /** The innermost statement that is running. */
  statement: Statement | undefined;
  /** Tells one evaluation from another: a value computed for a whole statement is good for one epoch. */
  epoch = 0;
  readonly optionValues = new Map<Option, Cell>();
  private readonly confinement: Confinement | undefined;
  private epochs = 0;
  private silent = false;
  private cleanUps: (() => void)[] | undefined;
  private readonly held = new Set<() => void>();
  private readonly states = new Map<unknown, FamilyState>();

  constructor(
    readonly vocabulary: Vocabulary,
    readonly settings: SessionOptions,
  ) {
    this.confinement = settings.confine ? new Confinement(settings.directory) : undefined;
    this.machine = new Machine(settings);
    this.machine.pool.mustFinish = () => this.journal.restoring;
    this.binder = new Binder(this);
    this.directory = settings.directory;
    this.outfile = new Outfile(settings.onOutput);
  }

  /** Takes printed text, line breaks included. */
  readonly output = (text: string): void => {
    if (!this.silent) (this.pager ?? this.outfile.write)(text);
  };

  /** How the options say that dates and periods are spelled. */
  get dateStyle(): DateStyle {
    return this.state(DateSettings).current.style;
  }

  print(line: string): void {
    this.output(`${line}\n`);
  }

  /** A line that follows a program or a model as it runs. */
  trace(line: string): void {
    (this.debugOutput ?? this.output)(`${line}\n`);
  }

  /** Something that the user should know, and that is not a result. */
  notice(line: string): void {
    if (!this.silent) this.settings.onNotice(line);
  }

  /** Runs `work` with its output and notices dropped. */
  silently<Result>(work: () => Result): Result {
    const { silent } = this;
    this.silent = true;
    try {
      return work();
    } finally {
      this.silent = silent;
    }
  }

  /** Every file name that a user gives passes through here. */
  path(name: string): string {
    const path = resolve(this.directory, name);
    // Drafts and locks are made beside a file, and a link is moved or deleted where it lies.
    this.confinement?.check(name, dirname(path), path);
    return path;
  }

  /** As `path`, for the name of a folder. */
  folder(name: string, from = this.directory): string {
    const path = resolve(from, name);
    this.confinement?.check(name, path);
    return path;
  }

  /** Whatever runs a user's SQL calls this first. A query or its address can name any file, so confinement forbids it. */
  checkSqlAllowed(): void {
    if (this.confinement || this.settings.sql === false) throw new DmlError('SQL is turned off in this engine');
  }

  option<Value extends Cell>(option: Option<Value>): Value {
    return option.compute?.(this) ?? (this.valuesFor(option).get(option) as Value | undefined) ?? option.initial;
  }

  /** Expressions are bound again afterwards, so a binding may depend on any option that is set this way. */
  setOption<Value extends Cell>(option: Option<Value>, value: Value): void {
    if (option.assign) {
      option.assign(value, this);
      return;
    }
    let other = value;
    const values = this.valuesFor(option);
    this.journal.apply(() => {
      const held = (values.get(option) as Value | undefined) ?? option.initial;
      values.set(option, other);
      if (held !== other) this.catalog.touch();
      other = held;
    });
  }

  /** The one instance of a family's state, made when first asked for. */
  state<State extends object>(Kind: new (session: Session) => State): State {
    if (!this.states.has(Kind)) this.states.set(Kind, new Kind(this));
    return this.states.get(Kind) as State;
  }

  /** Runs `work` in an epoch of its own. Each statement gets one; so must any evaluation under a changed status. */
  afresh<Result>(work: (session: Session) => Result): Result {
    const { epoch, cleanUps } = this;
    this.epoch = ++this.epochs;
    this.cleanUps = undefined;
    try {
      return work(this);
    } finally {
      if (this.cleanUps) for (const cleanUp of this.cleanUps as (() => void)[]) cleanUp();
      this.epoch = epoch;
      this.cleanUps = cleanUps;
      if (epoch === 0) for (const release of this.held) release();
    }
  }

  /** Runs `cleanUp` when the present epoch ends. */
  defer(cleanUp: () => void): void {
    this.cleanUps ??= [];
    this.cleanUps.push(cleanUp);
  }

  /** Runs `cleanUp` once: when the outermost epoch ends, or sooner if the returned function is called. */
  hold(cleanUp: () => void): () => void {
    const release = (): void => {
      if (this.held.delete(release)) cleanUp();
    };
    this.held.add(release);
    return release;
  }

  /** An array that is released when the present epoch ends. It holds leftovers unless a value is given. */
  scratch(length: number, value?: number): Float64Array {
    const { machine } = this;
    const cells = value === undefined ? machine.memory.allocate(length) : machine.filled(length, value);
    this.defer(() => machine.memory.release(cells));
    return cells;
  }

  close(): void {
    try {
      for (const state of this.states.values()) state.close?.();
    } finally {
      this.machine.close();
    }
  }

  private valuesFor({ perOutfile }: Option): Map<Option, Cell> {
    return (perOutfile ? this.outfile : this).optionValues;
  }
}

/** Binds on first use, and again only when a name or an option may have changed. */
export function bound<Plan>(bind: (binder: Binder) => Plan): (session: Session) => Plan {
  let plan: Plan;
  let [version, binder] = [-1, undefined as Binder | undefined];
  return (session) => {
    if (version !== session.catalog.version || binder !== session.binder) {
      plan = bind(session.binder);
      [version, binder] = [session.catalog.version, session.binder];
    }
    return plan;
  };
}
