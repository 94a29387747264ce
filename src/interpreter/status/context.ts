import { Named } from '../../cube/named.ts';
import { INTEGER, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { asLines } from '../expression/answer.ts';
import { compute, derived } from '../expression/expr.ts';
import { requiredText } from '../expression/required-text.ts';
import type { Command, DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { parseSavables } from './push.ts';
import { bindSavable, type Savable, type Saved } from './saved.ts';

/** Never changed in place, so that the journal can trade one for another. */
interface Context {
  readonly name: string;
  readonly saved: ReadonlyMap<object, Saved>;
  /** How often values were saved or dropped. */
  readonly updates: number;
}

class Contexts {
  /** By name in upper case. */
  all: ReadonlyMap<string, Context> = new Map();

  constructor(private readonly session: Session) {}

  /** The context, less the objects that have been deleted or detached. */
  get(name: string): Context {
    const context = this.all.get(name.toUpperCase());
    if (!context) {
      const fix = didYouMean(name, this.names) ?? `Make it first: CONTEXT '${name}' CREATE.`;
      throw new DmlError(`there is no context '${name}'`, { fix });
    }
    const exists = (subject: object): boolean => !(subject instanceof Named) || !!this.session.catalog.homeOf(subject);
    return { ...context, saved: new Map([...context.saved].filter(([subject]) => exists(subject))) };
  }

  get names(): string[] {
    return Array.from(this.all.values(), ({ name }) => name);
  }

  set(name: string, context: Context | undefined): void {
    const all = new Map(this.all);
    if (context) all.set(name.toUpperCase(), context);
    else all.delete(name.toUpperCase());
    this.session.journal.set(this, 'all', all);
  }
}

function savedIn({ name, saved }: Context, savable: Savable): Saved {
  const found = saved.get(savable.subject);
  if (!found) throw new DmlError(`${savable.subject.name} is not saved in the context '${name}'`);
  return found;
}

const COMMAND: Command = {
  name: 'CONTEXT',
  signature: "CONTEXT 'name' CREATE | APPLY | DISCARD\nCONTEXT 'name' SAVE | DROP | RESTORE object ...",
  help: 'Keeps statuses, valuesets, options and single-cell variables under a name until the engine closes. APPLY brings back all of them, and RESTORE those listed.',
  example: "CONTEXT 'view' CREATE\nCONTEXT 'view' SAVE store DECIMALS\nCONTEXT 'view' APPLY",
  parse(cursor) {
    const syntax = cursor.expression();
    const verb = cursor.expect('CREATE', 'APPLY', 'DISCARD', 'SAVE', 'DROP', 'RESTORE');
    const listed = verb === 'SAVE' || verb === 'DROP' || verb === 'RESTORE' ? parseSavables(cursor) : () => [];
    return (session) => {
      const name = requiredText(session, syntax, 'the name of a context');
      const contexts = session.state(Contexts);
      if (verb === 'CREATE') {
        if (contexts.all.has(name.toUpperCase())) throw new DmlError(`there is already a context '${name}'`);
        return contexts.set(name, { name, saved: new Map(), updates: 0 });
      }
      const context = contexts.get(name);
      if (verb === 'DISCARD') return contexts.set(name, undefined);
      if (verb === 'APPLY' || verb === 'RESTORE') {
        const wanted = verb === 'APPLY' ? context.saved.values() : listed(session).map((one) => savedIn(context, one));
        for (const { restore } of wanted) restore();
        return;
      }
      const saved = new Map(context.saved);
      for (const savable of listed(session)) {
        if (verb === 'SAVE') saved.set(savable.subject, savable.save());
        else saved.delete(savedIn(context, savable).subject);
      }
      contexts.set(name, { ...context, saved, updates: context.updates + 1 });
    };
  },
};

const FUNCTION: DmlFunction = {
  name: 'CONTEXT',
  signature: "CONTEXT [('name' [UPDATE | object])]",
  help: 'The names of all contexts; the names of what one context holds; with UPDATE, how often it has changed; or the value that it holds for an object.',
  bind(args) {
    const contexts = args.session.state(Contexts);
    if (!args.more) return derived(TEXT, [], () => asLines(contexts.names));
    const name = args.text();
    if (!args.more) {
      return compute(TEXT, [name], (text: string) => {
        return asLines(Array.from(contexts.get(text).saved.values(), ({ subject }) => subject.name));
      });
    }
    if (args.cursor.accept('UPDATE')) return compute(INTEGER, [name], (text: string) => contexts.get(text).updates);
    const savable = bindSavable(args.binder, args.cursor.name());
    return compute(savable.type, [name], (text: string) => savedIn(contexts.get(text), savable).value());
  },
};

export const contextCommands: Family = { title: 'Status', commands: [COMMAND], functions: [FUNCTION] };
