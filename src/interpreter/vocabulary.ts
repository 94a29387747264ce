import { DmlError } from '../errors/dml-error.ts';
import type { Command, DmlFunction, Family, Option, Topic } from './records.ts';

function byName<Found extends Topic>(topics: readonly Found[]): Map<string, Found> {
  const index = new Map<string, Found>();
  for (const topic of topics) {
    for (const name of [topic.name, ...(topic.abbreviations ?? [])]) {
      if (index.has(name)) throw new Error(`two records are named ${name}`);
      index.set(name, topic);
    }
  }
  return index;
}

/**
 * The one record of the language whose first letter and next two consonants make the word. Ask only after the
 * catalog, since these words are not reserved.
 */
export function shortenedTo<Found extends Topic>(word: string, topics: ReadonlyMap<string, Found>): Found | undefined {
  if (word.length !== 3) return undefined;
  const fits = ({ name, extension }: Found): boolean =>
    !extension && /^[A-Z]+$/.test(name) && (name[0] + name.slice(1).replace(/[AEIOU]/g, '')).startsWith(word);
  const [only, other] = new Set([...topics.values()].filter(fits));
  // The words that shape a program are read before any name is looked up.
  return other || (only && 'parseRaw' in only) ? undefined : only;
}

/** The records of all families, by name and by abbreviation. */
export class Vocabulary {
  readonly commands: ReadonlyMap<string, Command>;
  readonly functions: Map<string, DmlFunction>;
  readonly options: ReadonlyMap<string, Option>;
  readonly invokers: NonNullable<Family['invokers']>;
  readonly readers: NonNullable<Family['readers']>;
  private readonly added = new Map<string, DmlFunction>();

  constructor(private readonly builtIn: readonly Family[]) {
    this.commands = byName(builtIn.flatMap(({ commands = [] }) => commands));
    this.functions = byName(builtIn.flatMap(({ functions = [] }) => functions));
    this.options = byName(builtIn.flatMap(({ options = [] }) => options));
    this.invokers = Object.assign({}, ...builtIn.map(({ invokers }) => invokers));
    this.readers = Object.assign({}, ...builtIn.map(({ readers }) => readers));
  }

  get families(): readonly Family[] {
    const functions = [...this.added.values()];
    return functions.length > 0 ? [...this.builtIn, { title: 'Added functions', functions }] : this.builtIn;
  }

  /** An embedder's function may replace only another such. */
  addFunction(added: DmlFunction): void {
    const { name } = added;
    if (this.functions.has(name) && !this.added.has(name)) throw new DmlError(`${name} is a built-in function`);
    this.added.set(name, added);
    this.functions.set(name, added);
  }
}
