import { type Cell, type DataType, DECIMAL, isWhole, LONGINTEGER, NA_TYPE, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Source } from '../../errors/place.ts';
import { Cursor } from '../../language/cursor.ts';
import { readStatements, sourceOf } from '../../language/reader.ts';
import type { Definition } from '../../workspace/definition.ts';
import type { Session } from '../session.ts';
import { runAs } from '../statement.ts';
import { noteCompiled } from './compile-warning.ts';
import { execute } from './execute.ts';
import { Calls, type Frame } from './frames.ts';
import { type Declaration, Locals, parseDeclaration } from './locals.ts';
import { Profile } from './profile.ts';
import { keywordOf, type Routine, routineOf } from './routine.ts';

const programs = new WeakMap<Definition, Program>();

/** A program's body, parsed once. */
export class Program {
  readonly routine: Routine;
  readonly locals: Locals;
  private readonly calls: Calls;
  private readonly profile: Profile;
  private running = 0;
  private inferring = false;

  private constructor(
    private readonly session: Session,
    readonly definition: Definition,
    private readonly body: Source | undefined,
  ) {
    this.calls = session.state(Calls);
    this.profile = session.state(Profile);
    this.routine = routineOf(readStatements(body ?? sourceOf(definition.name, '')));
    const declarations: Declaration[] = this.routine.declarations.map(parseDeclaration);
    this.locals = new Locals(session, declarations);
  }

  static of(session: Session, definition: Definition): Program {
    const known = programs.get(definition);
    if (known && known.body === definition.body && known.locals.isCurrent) return known;
    noteCompiled(session, definition);
    const { body } = definition;
    const start = body && { source: body, offset: 0, tokens: [] };
    const parse = (): Program => new Program(session, definition, body);
    const program = start ? runAs(session, start, parse) : parse();
    programs.set(definition, program);
    return program;
  }

  /** Runs the body. `pass` gives the arguments their values. */
  run(frame: Frame, pass: () => void): Cell {
    const { session, locals, calls } = this;
    const { binder, catalog } = session;
    const outerObjects = catalog.locals;
    calls.enter(frame);
    const endTracking = this.profile.begin(frame);
    const putBack = this.running++ > 0 ? locals.setAside() : undefined;
    try {
      locals.clear();
      pass();
      session.binder = locals.binder;
      catalog.locals = locals.objects;
      execute(session, this.routine, frame);
      return frame.result;
    } finally {
      this.profile.leaveLine(frame);
      endTracking?.();
      putBack?.();
      this.running--;
      session.binder = binder;
      catalog.locals = outerObjects;
      calls.leave();
    }
  }

  /** Runs `work` with names meaning what they do in the body. */
  inScope<Result>(work: () => Result): Result {
    const { session, locals } = this;
    const [binder, objects] = [session.binder, session.catalog.locals];
    [session.binder, session.catalog.locals] = [locals.binder, locals.objects];
    try {
      return work();
    } finally {
      [session.binder, session.catalog.locals] = [binder, objects];
    }
  }

  /** The declared type, or else one that holds whatever any of its RETURN statements gives. */
  get resultType(): DataType {
    if (this.definition.type) return this.definition.type;
    if (this.inferring) return NA_TYPE;
    this.inferring = true;
    try {
      const types = this.inScope(() => this.returnedTypes()).filter(({ kind }) => kind !== 'na');
      const [first = TEXT] = types;
      if (this.locals.hasWorksheet) return TEXT;
      if (types.every((type) => type === first)) return first;
      return types.every(isWhole) ? LONGINTEGER : types.every(({ kind }) => kind === 'number') ? DECIMAL : TEXT;
    } finally {
      this.inferring = false;
    }
  }

  private returnedTypes(): DataType[] {
    const returns = this.routine.instructions.filter(({ statement }) => keywordOf(statement) === 'RETURN');
    return returns.map(({ statement }) => {
      try {
        const cursor = Cursor.over(statement.tokens);
        cursor.take();
        return cursor.done ? NA_TYPE : this.session.binder.bind(cursor.expression()).type;
      } catch (error) {
        // It has an ampersand, or names what the program has yet to define. Text can carry any value.
        if (error instanceof DmlError) return TEXT;
        throw error;
      }
    });
  }
}
