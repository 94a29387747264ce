// Statements over dml/shop.dml, made up from the signatures of the commands, functions and options.
import { helpTopics } from '../../dist/index.js';
import { mutate, ODD_NUMBERS, ODD_TEXTS } from './mutation.mjs';

/** Kinds of object that the shop lacks. */
export const MORE_OBJECTS = `
  DEFINE step DIMENSION INTEGER; MAINTAIN step ADD 4; DEFINE void DIMENSION TEXT; DEFINE hollow DECIMAL <void>
  DEFINE sold COMPOSITE <store product>; DEFINE thin NUMBER(5, 1) <month sold <store product>>
  thin(store 'York' product 'Pears') = 7.5; DEFINE chosen VALUESET store; LIMIT chosen TO 4 3
  DEFINE opened DATE <store>; opened = MAKEDATE(2001 store 28); DEFINE open BOOLEAN <store>; open = store GT 2
  DEFINE twin DIMENSION ALIASOF store; DEFINE code SURROGATE store TEXT; code = UPCASE(store)
  DEFINE n INTEGER; DEFINE word TEXT; DEFINE unit INTEGER; unit = FILEOPEN('takings.csv' READ)
  DEFINE pnl MODEL; MODEL; DIMENSION line; margin = 9 - cost; cost = LAG(rent 1 year); END
  DEFINE twice PROGRAM DECIMAL; PROGRAM; ARGUMENT x DECIMAL; RETURN 2 * x; END`;

const DIMENSIONS = 'store store product month month year week region place range line step void twin'.split(' ');
const NUMERIC = 'sales sales budget units price outlook thin thin cash rate accounts hollow n'.split(' ');
const RELATIONS = ['store.parent', 'store.parent', 'product.parent', 'store.region', 'new.region'];
const OTHERS = 'manager band opened open code word chosen sold profit roll spread pnl twice NAME'.split(' ');
const OBJECTS = [...DIMENSIONS, ...NUMERIC, ...RELATIONS, ...OTHERS];
const TEXTS = ["'York'", "'North'", "'TOTAL'", "'Pears'", "'MAR03'", "'24APR2003'", "'sales'", "'YYYY-MM'", "'9.99'"];
const SELECTIONS = ['TO', 'KEEP', 'ADD', 'REMOVE', 'INSERT'];
const CRITERIA = ['FIRST 2', 'ALL', 'NULL', 'CHILDREN USING store.parent', 'TOP 2 BASEDON sales', 'chosen', 'open'];
const OPERATORS = ['+', '-', '*', '/', '**', 'EQ', 'LT', 'AND', 'OR', 'IN', 'LIKE'];

/** These wait, or act on the terminal. */
const LEFT_OUT = ['SLEEP', 'BROWSE', 'EDIT', 'EXIT', 'QUIT'];
const topics = helpTopics().filter(({ name }) => !LEFT_OUT.includes(name));
const [commands, functions, options] = ['command', 'function', 'option'].map((kind) =>
  topics.filter((topic) => topic.kind === kind),
);
const examples = topics.flatMap(({ example = [] }) => example);
const neighbours = [...OBJECTS, ...TEXTS, ...ODD_NUMBERS, ...OBJECTS].join(' ');

export class Author {
  depth = 0;

  constructor(chance) {
    this.chance = chance;
  }

  statement() {
    const { chance } = this;
    const text = chance.pick([
      ...Array(4).fill(() => this.form(chance.pick(commands))),
      ...Array(3).fill(() => `${chance.pick(['SHOW', 'REPORT'])} ${this.form(chance.pick(functions))}`),
      () => `${chance.pick([...NUMERIC, ...OTHERS.slice(0, 6), ...RELATIONS])} = ${this.expression()}`,
      () => `${chance.pick(options).name} = ${this.atom()}`,
      () => `LIMIT ${chance.pick(DIMENSIONS)} ${this.selection()}`,
      ...Array(4).fill(() => mutate(chance, chance.pick(examples), neighbours)),
    ])();
    return chance.oneIn(8) ? mutate(chance, text, neighbours) : text;
  }

  selection() {
    return `${this.chance.pick(SELECTIONS)} ${this.chance.oneIn(2) ? this.chance.pick(CRITERIA) : this.expression()}`;
  }

  atom() {
    const { chance } = this;
    return chance.pick(chance.pick([OBJECTS, NUMERIC, ODD_NUMBERS, ODD_TEXTS, TEXTS, ['YES', 'NO', 'TODAY']]));
  }

  expression() {
    const { chance } = this;
    if (this.depth > 2 || chance.oneIn(2)) return this.atom();
    this.depth++;
    const text = chance.pick([
      () => this.form(chance.pick(functions)),
      () => `(${this.expression()} ${chance.pick(OPERATORS)} ${this.expression()})`,
      () => `${chance.pick(OBJECTS)}(${chance.pick(DIMENSIONS)} ${this.expression()})`,
      () => `(IF ${this.expression()} THEN ${this.expression()} ELSE ${this.expression()})`,
    ])();
    this.depth--;
    return text;
  }

  /** Something that suits a placeholder, as a rule. */
  filling(word) {
    const { chance } = this;
    if (chance.oneIn(7)) return this.expression();
    if (/limit|clause|selection/.test(word)) return this.selection();
    const pools = [
      [/dim|time|base/, DIMENSIONS],
      [/rel/, RELATIONS],
      [/aggmap/, ['roll', 'spread']],
      [/var|target|series|basis|source/, NUMERIC],
      [/object|name$/, OBJECTS],
      [/unit/, ['unit']],
      [/file/, ["'takings.csv'", "'out.csv'", "'out.json'", "'out.html'", "'out.dml'"]],
      [/date/, ['opened', 'TODAY', 'month', "'31DEC9999'", "'1000-01-01'"]],
      [/cond|bool/, ['open', 'sales GT 200', 'YES', 'NA']],
      [/^'|text|value|format/, [...TEXTS, ...ODD_TEXTS, 'manager', 'store']],
      [/^expr/, [...NUMERIC, this.expression()]],
    ];
    return chance.pick(pools.find(([pattern]) => pattern.test(word))?.[1] ?? [...ODD_NUMBERS, 'sales', '1', '2']);
  }

  form({ name, signature }) {
    const line = this.chance.pick(signature.split('\n').filter((form) => form.startsWith(name))) ?? name;
    const words = line.match(/'[^']*'|\.\.\.|[\w$]+(?:[-.]\w+)*|\S/g);
    return this.sequence(words).join(' ').replace(/ \(/g, '(');
  }

  /** A bar chooses between its two neighbours, or inside brackets among all that they hold. */
  sequence(words, closer) {
    const { chance } = this;
    const choices = [[]];
    for (let word = words.shift(); word && word !== closer; word = words.shift()) {
      const parts = choices.at(-1);
      if (word === '[' || word === '{') {
        const inner = this.sequence(words, word === '[' ? ']' : '}').join(' ');
        parts.push(word === '{' || chance.oneIn(3) ? inner : '');
      } else if (word === '|' && closer) choices.push([]);
      else if (word === '|') {
        const other = /^\w/.test(words[0]) ? this.sequence([words.shift()])[0] : undefined;
        if (other && chance.oneIn(2)) parts.splice(-1, 1, other);
      } else if (word === '...') parts.push(chance.oneIn(3) ? this.atom() : '');
      else parts.push(/[a-z]/.test(word) ? this.filling(word) : word);
    }
    return chance.pick(choices).filter(Boolean);
  }
}
