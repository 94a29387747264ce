import { resolve } from 'node:path';
import { Space } from '../cube/space.ts';
import { DECIMAL } from '../cube/types.ts';
import { Variable } from '../cube/variable.ts';
import { DmlError } from '../errors/dml-error.ts';
import { locate, type Position, type Source } from '../errors/place.ts';
import { Cursor } from '../language/cursor.ts';
import { readStatements, sourceOf } from '../language/reader.ts';
import { alreadyDefined } from '../workspace/catalog.ts';
import { checkName } from './commands/define.ts';
import { Assistant } from './console/assistant.ts';
import { Binder } from './expression/binder.ts';
import { tabulate } from './expression/evaluate.ts';
import type { Expr } from './expression/expr.ts';
import { FAMILIES } from './families.ts';
import { fromValue, toValue, type Value } from './host-values.ts';
import { runScript } from './programs/script.ts';
import { readScript } from './script-file.ts';
import { type Progress, Session } from './session.ts';
import { runAs } from './statement.ts';
import { Vocabulary } from './vocabulary.ts';
import { attach } from './workspaces/attach.ts';
import { type EngineStatus, unsavedNotice, Workspaces } from './workspaces/state.ts';

export interface EngineOptions {
  /** What file names are relative to. The default is the working directory. */
  readonly directory?: string;
  /** Refuses every file outside `directory`, however `..` or links lead to it. It also turns SQL off. */
  readonly confine?: boolean;
  /** With `false`, every SQL query is refused, embedded or to a server. */
  readonly sql?: boolean;
  /** The default is one for each core. */
  readonly threads?: number;
  /** The most bytes that cells may take. The default is 85% of the machine's memory. */
  readonly memory?: number;
  /**
   * For a run that ends at its first error. The engine then keeps no old contents, which saves time and memory, and
   * closes itself when a statement fails, because that statement is not rolled back.
   */
  readonly batch?: boolean;
  /** The most bytes of old contents that are kept for UNDO. The default is a quarter of `memory`, up to 2 GiB. */
  readonly undoMemory?: number;
  /** One cell of shared memory. Another thread sets it to 1 to stop the running statement, and back to 0 after. */
  readonly interrupt?: Int32Array;
  /** Takes results as they are printed. With it, `run` returns nothing, so that no output is held in memory. */
  readonly onOutput?: (text: string) => void;
  /** Takes each notice, without a line break. */
  readonly onNotice?: (line: string) => void;
  readonly onProgress?: (progress: Progress) => void;
  /** Called after each top-level statement that succeeds. */
  readonly onStatement?: (position: Position, milliseconds: number) => void;
}

/** Values that DML can read by name for the length of one call, so that nobody builds DML from strings. */
export type Parameters = Readonly<Record<string, Value>>;

export interface Evaluation {
  readonly dimensions: { readonly name: string; readonly values: string[] }[];
  /** One for each cell in status, first dimension fastest. */
  readonly values: Value[];
}

/** A planning engine with a scratch workspace. Engines share no state. */
export class Engine {
  private readonly session: Session;
  private readonly workspaces: Workspaces;
  private printed = '';
  private closed = false;
  /** The workspaces whose changes were lost when the engine stopped, until `close` has said so. */
  private lost: string[] = [];

  constructor(private readonly options: EngineOptions = {}) {
    const { directory = process.cwd(), threads, onOutput, onNotice = () => {} } = options;
    if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1 && threads <= 256)) {
      throw new DmlError(`threads must be a whole number from 1 to 256, not ${threads}`);
    }
    if (options.confine && options.sql) {
      throw new DmlError('a confined engine cannot run SQL, since a query can read and write any file');
    }
    const collect = (text: string): void => {
      this.printed += text;
    };
    this.session = new Session(new Vocabulary(FAMILIES), {
      ...options,
      directory: resolve(directory),
      onNotice,
      onOutput: onOutput ?? collect,
    });
    this.workspaces = this.session.state(Workspaces);
    if (!options.batch) this.workspaces.keepHistory(options.undoMemory);
  }

  /** The current workspace and what-if, and whether anything is unsaved. */
  get status(): EngineStatus {
    return this.workspaces.status;
  }

  /** Attaches a workspace file and makes it the current one. With `write`, it is created if it is missing. */
  attach(file: string, { write = false }: { readonly write?: boolean } = {}): void {
    const { session } = this;
    const options = write ? ({ write, create: 'if missing' } as const) : {};
    this.enter(undefined, () =>
      session.journal.together(() => attach(session, { text: file, isWord: false }, options)),
    );
  }

  /**
   * Runs statements, and returns what they printed. A statement that fails throws a DmlError and changes nothing;
   * those before it stand. `name` is what errors call the text.
   */
  run(dml: string, parameters?: Parameters, name = 'dml'): string {
    return this.runSource(sourceOf(name, dml), parameters);
  }

  /** As `run`, for a UTF-8 script file, or for a file descriptor to read to its end. */
  runFile(file: string | number, parameters?: Parameters): string {
    const source = typeof file === 'number' ? readScript('stdin', file) : readScript(file, this.session.path(file));
    return this.runSource(source, parameters);
  }

  /** An expression's cells in status. */
  evaluate(expression: string, parameters?: Parameters): Evaluation {
    return this.withExpression(expression, parameters, (expr) => {
      const cells = tabulate(this.session, expr, Space.of(expr.dimensions));
      const dimensions = expr.dimensions.map((dimension) => {
        return { name: dimension.name, values: Array.from(dimension.status, (slot) => dimension.label(slot)) };
      });
      return { dimensions, values: Array.from(cells, (cell) => toValue(cell, expr.type)) };
    });
  }

  /** Defines a single-cell variable that holds the value and is never saved. */
  define(name: string, value: Value): void {
    this.withSyntax(name, undefined, (cursor) => {
      const { session } = this;
      const word = cursor.name();
      cursor.end();
      checkName(session, word);
      const { type, read } = fromValue(value);
      const variable = new Variable(word.value, type.kind === 'na' ? DECIMAL : type, [], session);
      variable.temporary = true;
      const holder = session.catalog.find(word.value);
      if (holder) throw alreadyDefined(holder);
      session.catalog.add(variable, session.catalog.scratch);
      this.workspaces.attachments.settings.add(variable);
      variable.store(read());
    });
  }

  /** What an interactive front end needs. Asking for it lets BROWSE and EDIT run. */
  get assistant(): Assistant {
    return this.session.state(Assistant);
  }

  /** Stops the threads, and closes files and workspaces. Nothing is saved: a notice tells of any changes lost. */
  close(): void {
    this.stop();
    for (const name of this.lost.splice(0)) this.session.notice(unsavedNotice(name));
  }

  private stop(): void {
    if (this.closed) return;
    this.closed = true;
    this.lost = this.workspaces.unsaved.map(({ name }) => name);
    this.session.close();
  }

  private runSource(source: Source, parameters: Parameters | undefined): string {
    return this.enter(parameters, () => {
      this.printed = '';
      runScript(this.session, source, (statement, run) => {
        const start = performance.now();
        run();
        const elapsed = performance.now() - start;
        this.session.onFinished?.(statement);
        this.options.onStatement?.(locate(statement), elapsed);
      });
      return this.printed;
    });
  }

  private withExpression<Result>(
    text: string,
    parameters: Parameters | undefined,
    use: (expr: Expr) => Result,
  ): Result {
    return this.withSyntax(text, parameters, (cursor) => {
      const syntax = cursor.expression();
      cursor.end();
      return use(this.session.binder.bind(syntax));
    });
  }

  /** Runs `use` on a text that is part of one statement, as a statement would run. */
  private withSyntax<Result>(
    text: string,
    parameters: Parameters | undefined,
    use: (cursor: Cursor) => Result,
  ): Result {
    return this.enter(parameters, () => {
      const { session } = this;
      const [statement, extra] = readStatements(sourceOf('expression', text));
      if (!statement || extra) throw new DmlError('expected one expression', { place: extra });
      return runAs(session, statement, () =>
        session.journal.atomically(() => session.afresh(() => use(Cursor.over(statement.tokens)))),
      );
    });
  }

  private enter<Result>(parameters: Parameters | undefined, work: () => Result): Result {
    if (this.closed) throw new DmlError('this engine is closed');
    const { session } = this;
    const outer = session.binder;
    if (parameters) {
      const values = new Map(Object.entries(parameters).map(([name, value]) => [name.toUpperCase(), fromValue(value)]));
      session.binder = new Binder(session, ({ value }) => values.get(value));
    }
    try {
      return work();
    } catch (error) {
      if (this.options.batch) this.stop();
      throw error;
    } finally {
      session.binder = outer;
    }
  }
}
