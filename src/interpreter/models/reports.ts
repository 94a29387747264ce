import type { Block } from '../../planning/model-order.ts';
import type { Definition } from '../../workspace/definition.ts';
import { considered } from '../commands/objects.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';
import { listedBlocks, listedElements, overDimensions } from './blocks.ts';
import { type CompiledModel, compileModel } from './compile.ts';
import type { Reference } from './references.ts';
import { latestRun } from './run.ts';

function compilationLines({ root, equations }: CompiledModel): string[] {
  const numbers = new Map(listedBlocks(root).map((block, index) => [block, index + 1]));
  const widest = equations.reduce((most, { model }) => Math.max(most, model.name.length), 0);
  const margin = ' '.repeat(widest + 8);
  const linesOf = (block: Block, indent: string): string[] => [
    `${margin}${indent}BLOCK ${numbers.get(block)} (${overDimensions(block.kind, block.dimensions)})`,
    ...listedElements(block).flatMap((element) => {
      if (typeof element !== 'number') return linesOf(element, `${indent} `);
      const { model, syntax } = equations[element];
      return `${model.name.padEnd(widest)} ${String(syntax.number).padStart(4)}:  ${indent}${syntax.text}`;
    }),
    `${margin}${indent}END BLOCK ${numbers.get(block)}`,
  ];
  return linesOf(root, '');
}

function referenceText({ variable, line, moves }: Reference): string {
  const name = line ? `[*](${line.dimension.name} ${line.dimension.label(line.slot)})` : variable.name;
  return name + moves.map(({ kind, dimension }) => `(${overDimensions(kind, [dimension])})`).join('');
}

function dependencyLines({ chain, equations, dependences }: CompiledModel): string[] {
  return [...dependences.keys()].flatMap((index) => {
    const { model, syntax, target, sources } = equations[index];
    const label = model === chain[0] ? String(syntax.number) : `${model.name} ${syntax.number}`;
    return [
      `${label.padEnd(4)} ${referenceText(target)}:`,
      ...sources.map((source) => `       ${referenceText(source)}`),
    ];
  });
}

function executionLines(model: CompiledModel, session: Session): string[] {
  const run = latestRun(session, model.chain[0]);
  const entry = (label: string, value: string | number): string => `${`${label}:`.padEnd(21)}${value}`;
  if (!run) return [entry('Solution status', 'NOT EXECUTED')];
  const { method, maxIterations, tolerance, overflow, gamma, damping } = run.settings;
  return [
    entry('Solution status', run.status()),
    'Model options in use:',
    entry('   MODSIMULTYPE', method),
    entry('   MODMAXITERS', maxIterations),
    entry('   MODTOLERANCE', tolerance),
    entry('   MODOVERFLOW', overflow),
    entry('   MODGAMMA', gamma),
    ...(method === 'GAUSS' ? [entry('   MODDAMP', damping)] : []),
    ...listedBlocks(model.root).flatMap((block, index) => {
      const solution = run.solutions.get(block);
      return [
        `BLOCK ${index + 1} (${overDimensions(block.kind, block.dimensions)})`,
        entry('  Solution status', run.status(block)),
        ...(solution ? [entry('  Iterations', solution.iterations)] : []),
        ...(solution?.error ? [entry('  Cause', solution.error.message)] : []),
      ];
    }),
  ];
}

/** The model as it was last run, or else as it compiles with no solution variable. */
export function describedModel(session: Session, model: Definition): CompiledModel {
  return latestRun(session, model)?.model ?? compileModel(session, model);
}

function report(name: string, help: string, linesOf: (model: CompiledModel, session: Session) => string[]): Command {
  return {
    name,
    signature: `${name} [model]`,
    help: `${help} The default is the model that is being considered.`,
    parse(cursor) {
      const given = cursor.done ? undefined : cursor.name('a model');
      return (session) => {
        const model = given
          ? session.binder.object<Definition>(given, 'model')
          : considered<Definition>(session, 'model');
        const compiled = describedModel(session, model);
        session.print(`MODEL ${overDimensions(model.name, compiled.dimensions)}`);
        for (const line of linesOf(compiled, session)) session.print(line);
      };
    },
  };
}

export const MODEL_REPORTS: readonly Command[] = [
  report(
    'MODEL.COMPRPT',
    "Prints a model's equations in their blocks, in the order in which they are solved.",
    compilationLines,
  ),
  {
    ...report('MODEL.DEPRT', "Prints what each of a model's equations writes and reads.", dependencyLines),
    abbreviations: ['MODEL.DEPRPT'],
  },
  report(
    'MODEL.XEQRPT',
    "Prints how each block fared in a model's latest run, and the options in force.",
    executionLines,
  ),
];
