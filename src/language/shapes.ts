// A script has many expressions but few shapes, and nearley takes longer over one than it takes to bind and run it. So
// its answers are kept, in a tree with one branch for each type of terminal.
import type { Grammar, Lexer, Parser } from 'nearley';
import { lazyLibrary } from '../errors/library.ts';
import rules from './grammar.js';
import type { Builder, Terminal } from './postprocessors.ts';

const nearley = lazyLibrary<typeof import('nearley')>('nearley');
let grammar: Grammar | undefined;

/** What the grammar says after some terminals. */
export interface Shape {
  /** The types that may come next. */
  readonly expected: ReadonlySet<string>;
  /** One if the terminals are a whole expression, and otherwise none. */
  readonly parses: readonly Builder[];
  readonly longer: Map<string, Shape>;
}

/** The part of nearley's chart that tells which terminals may come next. */
interface Chart {
  readonly current: number;
  readonly table: { scannable: { dot: number; rule: { symbols: { type: string }[] } }[] }[];
}

const KEPT_SHAPES = 20_000;
let empty: Shape | undefined;
let kept = 0;

/** Follows the terminals of one expression through the tree, and asks nearley only where that ends. */
export class ShapeReader {
  shape: Shape;
  private readonly types: string[] = [];
  private parser: Parser | undefined;
  /** How many of `types` the parser has had. */
  private fed = 0;

  constructor() {
    if (kept > KEPT_SHAPES) [empty, kept] = [undefined, 0];
    empty ??= this.parse();
    this.shape = empty;
  }

  /** The type must be an expected one. */
  take(type: string): void {
    const { longer } = this.shape;
    this.types.push(type);
    if (!longer.has(type)) longer.set(type, this.parse());
    this.shape = longer.get(type) as Shape;
  }

  private parse(): Shape {
    const { Grammar, Parser } = nearley();
    const next = (): Terminal | undefined =>
      this.fed < this.types.length ? { type: this.types[this.fed], at: this.fed++ } : undefined;
    grammar ??= Grammar.fromCompiled(rules);
    this.parser ??= new Parser(grammar, { lexer: { reset: () => {}, save: () => ({}), next } as unknown as Lexer });
    const parses = this.parser.feed('').results as Builder[];
    const { table, current } = this.parser as unknown as Chart;
    const expected = new Set(table[current].scannable.map(({ rule, dot }) => rule.symbols[dot].type));
    kept++;
    return { expected, parses, longer: new Map() };
  }
}
