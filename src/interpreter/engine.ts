import { resolve } from 'node:path';
import { DECIMAL } from '../cube/types.ts';
import { Variable } from '../cube/variable.ts';
import { DmlError } from '../errors/dml-error.ts';
import { locate, type Source } from '../errors/place.ts';
import { Cursor } from '../language/cursor.ts';
import { readStatements, type Statement, sourceOf } from '../language/reader.ts';
import type { Name } from '../language/syntax.ts';
import { alreadyDefined } from '../workspace/catalog.ts';
import type {
  Columns,
  EngineOptions,
  EngineStatus,
  Evaluation,
  FunctionBody,
  FunctionOptions,
  HostType,
  LoadOptions,
  Measures,
  Parameters,
  Row,
  Table,
  Value,
} from './api.ts';
import { checkName } from './commands/names.ts';
import { Assistant } from './console/assistant.ts';
import { arrayOf, storeArray, valuesOf } from './embedding/arrays.ts';
import { hostFunction } from './embedding/functions.ts';
import { importText, soleName } from './embedding/load.ts';
import { checkFunction, checkLoadOptions, checkOptions } from './embedding/options.ts';
import { columnsOf, rowsOf } from './embedding/rows.ts';
import { tableSource } from './embedding/table-source.ts';
import { Binder } from './expression/binder.ts';
import type { Expr } from './expression/expr.ts';
import { toDmlError } from './failure.ts';
import { FAMILIES } from './families.ts';
import { callHost, fromValue, unfit } from './host-values.ts';
import { runScript } from './programs/script.ts';
import { readScript } from './script-file.ts';
import { bound, Session } from './session.ts';
import { runAs } from './statement.ts';
import { parseCells } from './tables/import.ts';
import { Vocabulary } from './vocabulary.ts';
import { attach } from './workspaces/attach.ts';
import { unsavedNotice, Workspaces } from './workspaces/state.ts';

/** What `run` may hold for its result. V8 allows no text of twice this length. */
const MAX_PRINTED = 2 ** 28;
const KEPT_EXPRESSIONS = 64;

function textSource(name: string, text: string): Source {
  if (typeof text !== 'string') throw unfit(text, `the ${name}`, 'is not text');
  return sourceOf(name, text);
}

function guarded<Args extends unknown[]>(name: string, callback?: (...args: Args) => void): typeof callback {
  return callback && ((...args) => callHost(name, () => callback(...args)));
}

/**
 * A planning engine with a scratch workspace. Engines share no state, and an idle one does not keep the process alive.
 * Every method is synchronous. One that fails throws a `DmlError`.
 */
export class Engine {
  private readonly session: Session;
  private readonly workspaces: Workspaces;
  private readonly batch: boolean;
  private readonly onStatement: EngineOptions['onStatement'];
  /** Those that the caller has asked for lately, by their text. */
  private readonly expressions = new Map<string, { statement: Statement; bind: (session: Session) => Expr }>();
  private printed = '';
  private state: 'idle' | 'busy' | 'closed' = 'idle';
  /** The workspaces whose changes were lost when the engine stopped, until `close` has said so. */
  private lost: string[] = [];

  constructor(options: EngineOptions = {}) {
    checkOptions(options);
    this.batch = options.batch ?? false;
    this.onStatement = guarded('onStatement', options.onStatement);
    this.session = new Session(new Vocabulary(FAMILIES), {
      ...options,
      directory: resolve(options.directory ?? '.'),
      onOutput: guarded('onOutput', options.onOutput) ?? ((text) => this.collect(text)),
      onNotice: guarded('onNotice', options.onNotice) ?? (() => {}),
      onProgress: guarded('onProgress', options.onProgress),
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
    this.enter(undefined, () => {
      const { text } = textSource('file name', file);
      session.journal.together(() => attach(session, { text, isWord: false }, options));
    });
  }

  /**
   * Runs statements, and returns what they printed. A statement that fails changes nothing; those before it stand.
   * `name` is what errors call the text.
   *
   * @example engine.run('LIMIT store TO chosen; REPORT sales', { chosen: ['Leeds', 'York'] })
   */
  run(dml: string, parameters?: Parameters, name = 'dml'): string {
    return this.runSource(textSource(name, dml), parameters);
  }

  /** As `run`, for a UTF-8 script file, or for a file descriptor to read to its end. */
  runFile(file: string | number, parameters?: Parameters): string {
    const name = typeof file === 'number' ? 'stdin' : textSource('file name', file).text;
    return this.runSource(readScript(name, typeof file === 'number' ? file : this.session.path(file)), parameters);
  }

  /** An expression's cells in status, of any type. NA is null. */
  evaluate(expression: string, parameters?: Parameters): Evaluation {
    return this.withExpression(expression, parameters, (expr) => valuesOf(this.session, expr));
  }

  /** The value of an expression that has exactly one cell in status. */
  value(expression: string, parameters?: Parameters): Value {
    return this.withExpression(expression, parameters, (expr) => {
      const wide = expr.dimensions.find(({ status }) => status.length !== 1);
      if (!wide) return valuesOf(this.session, expr).values[0];
      throw new DmlError(`this is not a single cell: ${wide.name} has ${wide.status.length} values in status`, {
        fix: 'Qualify it, or use the method evaluate.',
      });
    });
  }

  /** As `evaluate` for numbers, and far quicker on a large cube. NA is NaN. The array is the caller's to keep. */
  array(expression: string, parameters?: Parameters): Evaluation<Float64Array> {
    return this.withExpression(expression, parameters, (expr) => arrayOf(this.session, expr));
  }

  /**
   * Stores one value in each cell in status of a variable or a relation, which may be qualified. The order is that of
   * `evaluate` and `array`. Values are converted as by an assignment, and null or NaN is NA.
   *
   * @example engine.store('rate(year chosen)', [0.2, 0.25], { chosen: 'YR30' })
   */
  store(target: string, values: ArrayLike<Value>, parameters?: Parameters): void {
    this.withExpression(target, parameters, (expr) => storeArray(this.session, expr, values));
  }

  /**
   * An object for each cell in status at which some measure is not NA. A sparse variable costs only its filled cells.
   *
   * @example engine.rows({ sales: 'sales', gap: 'budget - sales' })  // [{ store: 'York', sales: 80, gap: 8 }, ...]
   */
  rows(measures: Measures, parameters?: Parameters): Row[] {
    return this.withMeasures(measures, parameters, rowsOf);
  }

  /** As `rows` for numbers, in typed arrays. `load` takes them back as `{ ...keys, ...values }`. */
  columns(measures: Measures, parameters?: Parameters): Columns {
    return this.withMeasures(measures, parameters, columnsOf);
  }

  /**
   * Loads variables and relations from rows or columns, by the rules of IMPORT: headers match names in any letter
   * case, rows with the same key are added up, status is ignored, and one bad row loads nothing.
   *
   * @example engine.load('sales', [{ store: 'York', sales: 80 }], { append: true })
   */
  load(objects: string | readonly string[], table: Table, options: LoadOptions = {}): void {
    this.enter(undefined, () => {
      checkLoadOptions(options);
      const source = tableSource(table);
      this.asStatement(`IMPORT ${importText(objects, options)}`, 'load', (cursor) => {
        cursor.take();
        if (source) parseCells(cursor, source)(this.session);
      });
    });
  }

  /** Defines a single-cell variable that holds the value and is never saved. Programs see it, unlike a parameter. */
  define(name: string, value: Value): void {
    this.withName(name, (word) => {
      const { session } = this;
      const { type, read } = fromValue(value, word.value);
      const variable = new Variable(word.value, type.kind === 'na' ? DECIMAL : type, [], session);
      variable.temporary = true;
      const holder = session.catalog.find(word.value);
      if (holder) throw alreadyDefined(holder);
      session.catalog.add(variable, session.catalog.scratch);
      this.workspaces.attachments.settings.add(variable);
      variable.store(read());
    });
  }

  /**
   * Lets this engine's DML call a function on cells. Where an argument is NA the result is NA, and `body` is not
   * called. It must be synchronous, and cannot use the engine. Defining a name again replaces the function.
   *
   * @example engine.defineFunction('vat', { takes: ['number'], gives: 'number' }, (net) => net * 0.2)
   */
  defineFunction<const Takes extends readonly HostType[], Gives extends HostType>(
    name: string,
    options: FunctionOptions<Takes, Gives>,
    body: FunctionBody<Takes, Gives>,
  ): void {
    this.withName(name, ({ value }) => {
      checkFunction(options, body);
      const { vocabulary, catalog } = this.session;
      const holder = catalog.find(value);
      if (holder) throw alreadyDefined(holder);
      vocabulary.addFunction(hostFunction(value, options, body as never));
      catalog.touch();
    });
  }

  /**
   * What an interactive front end needs. Asking for it lets BROWSE and EDIT run.
   * @internal
   */
  get assistant(): Assistant {
    return this.session.state(Assistant);
  }

  /** Stops the threads, and closes files and workspaces. Nothing is saved: a notice tells of any changes lost. */
  close(): void {
    if (this.state === 'busy') throw busy();
    this.stop();
    for (const name of this.lost.splice(0)) this.session.notice(unsavedNotice(name));
  }

  private stop(): void {
    if (this.state === 'closed') return;
    this.state = 'closed';
    this.lost = this.workspaces.unsaved.map(({ name }) => name);
    this.session.close();
  }

  private collect(text: string): void {
    if (this.printed.length + text.length > MAX_PRINTED) {
      throw new DmlError(`one call can return at most ${MAX_PRINTED.toLocaleString('en-US')} characters of output`, {
        fix: 'Take it as it comes with the option onOutput, or send it to an OUTFILE.',
      });
    }
    this.printed += text;
  }

  private runSource(source: Source, parameters: Parameters | undefined): string {
    return this.enter(parameters, () => {
      runScript(this.session, source, (statement, run) => {
        const start = process.uptime();
        run();
        const elapsed = (process.uptime() - start) * 1000;
        this.session.onFinished?.(statement);
        this.onStatement?.(locate(statement), elapsed);
      });
      return this.printed;
    });
  }

  private withName(name: string, use: (word: Name) => void): void {
    this.enter(undefined, () =>
      this.asStatement(soleName(name), 'name', (cursor) => {
        const word = cursor.name();
        checkName(this.session, word);
        use(word);
      }),
    );
  }

  private withExpression<Result>(
    text: string,
    parameters: Parameters | undefined,
    use: (expr: Expr) => Result,
  ): Result {
    return this.enter(parameters, () => this.withBound(text, use));
  }

  private withMeasures<Result>(
    measures: Measures,
    parameters: Parameters | undefined,
    use: (session: Session, measures: ReadonlyMap<string, Expr>) => Result,
  ): Result {
    return this.enter(parameters, () => {
      const isNamed = typeof measures === 'object' && measures && !Array.isArray(measures);
      const texts = isNamed ? Object.entries(measures) : ([measures].flat() as string[]).map((text) => [text, text]);
      const exprs = new Map<string, Expr>();
      // Each is bound inside the one before, so that all share one step.
      const bindFrom = (index: number): Result => {
        if (index === texts.length) return use(this.session, exprs);
        const [name, text] = texts[index];
        return this.withBound(text, (expr) => {
          exprs.set(name, expr);
          return bindFrom(index + 1);
        });
      };
      return bindFrom(0);
    });
  }

  private withBound<Result>(text: string, use: (expr: Expr) => Result): Result {
    const { session, expressions } = this;
    let known = expressions.get(text);
    if (!known) {
      const statement = soleStatement(text, 'expression');
      const bind = bound((binder) => {
        const cursor = Cursor.over(statement.tokens);
        const syntax = cursor.expression();
        cursor.end();
        return binder.bind(syntax);
      });
      if (expressions.size >= KEPT_EXPRESSIONS) expressions.clear();
      known = { statement, bind };
      expressions.set(text, known);
    }
    const { statement, bind } = known;
    return this.running(statement, () => use(bind(session)));
  }

  /** Runs `use` on a text that is part of one statement, as a statement would run. */
  private asStatement<Result>(text: string, name: string, use: (cursor: Cursor) => Result): Result {
    const statement = soleStatement(text, name);
    return this.running(statement, () => use(Cursor.over(statement.tokens)));
  }

  private running<Result>(statement: Statement, work: () => Result): Result {
    const { session } = this;
    return runAs(session, statement, () => session.journal.atomically(() => session.afresh(work)));
  }

  private binderWith(parameters: Parameters): Binder {
    const values = new Map<string, Expr>();
    for (const [name, value] of Object.entries(parameters)) {
      const key = soleName(name).toUpperCase();
      checkName(this.session, { kind: 'name', text: name, value: key, source: sourceOf('parameter', name), offset: 0 });
      if (values.has(key)) throw new DmlError(`two parameters are named ${key}, since letter case does not count`);
      values.set(key, fromValue(value, `the parameter ${name}`));
    }
    return new Binder(this.session, ({ value }) => values.get(value));
  }

  private enter<Result>(parameters: Parameters | undefined, work: () => Result): Result {
    if (this.state !== 'idle') throw this.state === 'busy' ? busy() : new DmlError('this engine is closed');
    const { session } = this;
    const outer = session.binder;
    if (parameters) session.binder = this.binderWith(parameters);
    this.state = 'busy';
    try {
      return work();
    } catch (error) {
      if (this.batch) this.stop();
      throw toDmlError(error);
    } finally {
      session.binder = outer;
      this.printed = '';
      if (this.state === 'busy') this.state = 'idle';
    }
  }
}

function soleStatement(text: string, name: string): Statement {
  const [statement, extra] = readStatements(textSource(name, text));
  if (!statement || extra) throw new DmlError('expected one expression', { place: extra });
  return statement;
}

function busy(): DmlError {
  return new DmlError('this engine is running a statement, so a function or a callback cannot use it');
}
