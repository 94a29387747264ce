import { types } from 'node:util';
import { DmlError } from '../../errors/dml-error.ts';
import { didYouMean } from '../../errors/suggest.ts';
import type { EngineOptions, FunctionOptions, LoadOptions } from '../api.ts';

/** What the value must be, and the test for it. */
type Rule = readonly [string, (value: unknown) => boolean];

const ofType = (type: string, wanted: string): Rule => [wanted, (value) => typeof value === type];
const [TEXT, SWITCH, CALLBACK] = [
  ofType('string', 'text'),
  ofType('boolean', 'true or false'),
  ofType('function', 'a function'),
];
const BYTES: Rule = ['a number of bytes', (value) => typeof value === 'number' && value >= 0];

const ENGINE_RULES: Readonly<Record<keyof EngineOptions, Rule>> = {
  directory: TEXT,
  confine: SWITCH,
  sql: SWITCH,
  threads: [
    'a whole number from 1 to 256',
    (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= 256,
  ],
  memory: BYTES,
  batch: SWITCH,
  undoMemory: BYTES,
  interrupt: ['an Int32Array of one cell', (value) => types.isInt32Array(value) && value.length > 0],
  onOutput: CALLBACK,
  onNotice: CALLBACK,
  onProgress: CALLBACK,
  onStatement: CALLBACK,
};

const LOAD_RULES: Readonly<Record<keyof LoadOptions, Rule>> = {
  columns: [
    'an object of headers',
    (value) => Object.values(value ?? [0]).every((header) => typeof header === 'string'),
  ],
  across: TEXT,
  append: SWITCH,
  add: SWITCH,
  duplicates: TEXT,
  decimal: TEXT,
  dateOrder: TEXT,
};

const FUNCTION_RULES: Readonly<Record<keyof FunctionOptions<[], never>, Rule>> = {
  takes: ['a list of types', Array.isArray],
  gives: TEXT,
  help: TEXT,
  volatile: SWITCH,
};

/** A caller in plain JavaScript who mistypes `confine` or `add` must not go on without it. */
function check(options: object, rules: Readonly<Record<string, Rule>>): void {
  if (typeof options !== 'object' || !options) throw new DmlError('the options must be an object');
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name)) {
      throw new DmlError(`there is no option ${name}`, { fix: didYouMean(name, Object.keys(rules)) });
    }
    const [wanted, fits] = rules[name];
    if (value !== undefined && !fits(value)) throw new DmlError(`${name} must be ${wanted}, not ${String(value)}`);
  }
}

export function checkOptions(options: EngineOptions): void {
  check(options, ENGINE_RULES);
  if (options.confine && options.sql) {
    throw new DmlError('a confined engine cannot run SQL, since a query can read and write any file');
  }
}

export function checkLoadOptions(options: LoadOptions): void {
  check(options, LOAD_RULES);
}

export function checkFunction(options: { readonly takes: unknown }, body: unknown): void {
  check(options, FUNCTION_RULES);
  if (!options.takes || typeof body !== 'function') throw new DmlError('give a name, { takes, gives }, and a function');
}
