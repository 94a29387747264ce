// INFO(MODEL ...): facts about the model that is being considered.

import { BOOLEAN, type DataType, DECIMAL, INTEGER, isNA, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Block, Element } from '../../planning/model-order.ts';
import type { Definition } from '../../workspace/definition.ts';
import { considered } from '../commands/objects.ts';
import { type Answer, answerCell } from '../expression/answer.ts';
import type { Arguments } from '../expression/arguments.ts';
import { derived, type Expr } from '../expression/expr.ts';
import type { Session } from '../session.ts';
import { hasSimultaneous, listedBlocks, listedElements } from './blocks.ts';
import type { CompiledModel, Equation } from './compile.ts';
import type { Reference } from './references.ts';
import { describedModel } from './reports.ts';
import { latestRun, type Run } from './run.ts';
import { parseSpecification } from './specification.ts';

const LABELS = ['BLOCK', 'STATEMENT', 'SOURCE', 'MODEL'] as const;
/** `INDEX` is the number that has no word before it. */
type Indexes = Partial<Record<(typeof LABELS)[number] | 'INDEX', number>>;

/** The things that the indexes pick. One that is out of range is undefined. */
class Question {
  constructor(
    readonly session: Session,
    readonly given: Indexes,
  ) {}

  get definition(): Definition {
    return considered<Definition>(this.session, 'model');
  }

  get model(): CompiledModel {
    return describedModel(this.session, this.definition);
  }

  get run(): Run {
    const run = latestRun(this.session, this.definition);
    if (!run) throw new DmlError(`${this.definition.name} has not been run`);
    return run;
  }

  get statements(): readonly string[] {
    return parseSpecification(this.definition.body).statements;
  }

  pick<Item>(items: readonly Item[] | undefined, label: keyof Indexes = 'INDEX'): Item | undefined {
    const index = this.given[label];
    if (index === undefined) throw new DmlError(`this choice needs ${label === 'INDEX' ? 'a number' : `${label} n`}`);
    return items?.[index - 1];
  }

  block(label: keyof Indexes = 'BLOCK'): Block | undefined {
    return this.pick(listedBlocks(this.model.root), label);
  }

  /** The block, if one is asked about, and otherwise the model. */
  get scope(): Block | CompiledModel | undefined {
    return 'BLOCK' in this.given ? this.block() : this.model;
  }

  get element(): Element | undefined {
    const block = this.block();
    return this.pick(block && listedElements(block));
  }

  get elementEquation(): Equation | undefined {
    const { element } = this;
    return typeof element === 'number' ? this.model.equations[element] : undefined;
  }

  equation(label: keyof Indexes = 'STATEMENT'): Equation | undefined {
    if (this.pick(this.statements, label) === undefined) return undefined;
    return this.model.equations.find(
      ({ model, syntax }) => model === this.definition && syntax.number === this.given[label],
    );
  }

  get reference(): Reference | undefined {
    const equation = this.equation();
    return 'SOURCE' in this.given ? this.pick(equation?.sources, 'SOURCE') : equation?.target;
  }
}

const CHOICES: Readonly<Record<string, readonly [DataType, (question: Question) => Answer]>> = {
  AVAILABLE: [BOOLEAN, ({ session }) => session.catalog.considered?.kind === 'model'],
  NAME: [TEXT, (q) => (q.given.MODEL ? q.model.chain[q.given.MODEL]?.name : q.definition.name)],
  'COUNT STATEMENTS': [INTEGER, (q) => q.statements.length],
  STATEMENT: [TEXT, (q) => q.pick(q.statements)],
  SIMULTANEOUS: [BOOLEAN, (q) => hasSimultaneous(q.model.root)],
  'COUNT ELEMENTS': [INTEGER, (q) => ('BLOCK' in q.given ? q.block()?.elements : listedBlocks(q.model.root))?.length],
  'TYPE ELEMENT': [TEXT, ({ element }) => (typeof element === 'number' ? 'STATEMENT' : element && 'BLOCK')],
  'NUMBER BLOCK': [INTEGER, (q) => listedBlocks(q.model.root).indexOf(q.element as Block) + 1 || undefined],
  'TYPE BLOCK': [TEXT, (q) => q.block('INDEX')?.kind],
  'COUNT DIMS': [INTEGER, (q) => q.scope?.dimensions.length],
  DIMENSION: [TEXT, (q) => q.pick(q.scope?.dimensions)?.name],
  'NUMBER STATEMENT': [INTEGER, (q) => q.elementEquation?.syntax.number],
  'NUMBER MODEL': [INTEGER, (q) => q.elementEquation && q.model.chain.indexOf(q.elementEquation.model)],
  HIDDEN: [
    BOOLEAN,
    (q) => {
      const equation = q.equation('INDEX');
      return equation ? !q.model.dependences.has(q.model.equations.indexOf(equation)) : q.pick(q.statements) && false;
    },
  ],
  'COUNT SOURCES': [INTEGER, (q) => q.equation()?.sources.length],
  'TYPE REFERENCE': [TEXT, ({ reference }) => reference && (reference.line ? 'DIMENSION' : 'VARIABLE')],
  'VARIABLE REFERENCE': [TEXT, ({ reference }) => (reference?.line ? undefined : reference?.variable.name)],
  'VALUE REFERENCE': [TEXT, ({ reference }) => reference?.line?.dimension.label(reference.line.slot)],
  'DIMENSION REFERENCE': [TEXT, (q) => q.reference?.line?.dimension.name],
  'COUNT QUALIFIERS': [INTEGER, (q) => q.reference?.moves.length],
  'TYPE QUALIFIER': [TEXT, (q) => q.pick(q.reference?.moves)?.kind],
  'DIMENSION QUALIFIER': [TEXT, (q) => q.pick(q.reference?.moves)?.dimension.name],
  XEQSTATUS: [
    TEXT,
    (q) =>
      'BLOCK' in q.given
        ? q.block() && q.run.status(q.block())
        : (latestRun(q.session, q.definition)?.status() ?? 'NOT EXECUTED'),
  ],
  'COUNT ITERATIONS': [INTEGER, (q) => q.run.solutions.get(q.block() as Block)?.iterations],
  DIVERGSTMT: [
    INTEGER,
    (q) => {
      const failure = q.run.solutions.get(q.block() as Block)?.failure;
      return failure?.status === 'DIVERGED' ? failure.unknown + 1 : undefined;
    },
  ],
  DAMP: [DECIMAL, (q) => q.run.settings.damping],
  GAMMA: [INTEGER, (q) => q.run.settings.gamma],
  MAXITERS: [INTEGER, (q) => q.run.settings.maxIterations],
  OVERFLOW: [INTEGER, (q) => q.run.settings.overflow],
  SIMULTYPE: [TEXT, (q) => q.run.settings.method],
  TOLERANCE: [INTEGER, (q) => q.run.settings.tolerance],
};

export function modelInfo({ cursor, binder, session }: Arguments): Expr {
  const phrases = Object.keys(CHOICES).map((choice) => choice.split(' '));
  const first = cursor.expect(...new Set(phrases.map(([word]) => word)));
  const seconds = phrases.flatMap(([word, second]) => (word === first && second ? second : []));
  const second = first in CHOICES ? cursor.accept(...seconds) : cursor.expect(...seconds);
  const [type, answer] = CHOICES[second ? `${first} ${second}` : first];
  const indexes = new Map<string, Expr>();
  while (!cursor.done) {
    const label = cursor.accept(...LABELS) ?? (indexes.size === 0 ? 'INDEX' : cursor.expect(...LABELS));
    indexes.set(label, binder.as(cursor.expression(), INTEGER));
  }
  return derived(type, [...indexes.values()], () => {
    const given = [...indexes].map(([label, index]) => [label, index.read()] as const);
    if (given.some(([, index]) => isNA(index))) return NA;
    return answerCell(answer(new Question(session, Object.fromEntries(given))));
  });
}
