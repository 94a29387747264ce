// Turns rows of the operator table into code: the text of a fused loop's expression, or a closure.
import { FAULT_LOCALS, mayFault } from './arithmetic.ts';
import { generate, wantsOwnCode } from './generate.ts';
import { isPresent, type Operator, operatorBindings } from './operators.ts';

/** Operands of more text than this take longer to evaluate needlessly than a mispredicted branch does. */
const CHEAP_TEXT = 1200;

/** Lists of operands, by index. Where all those of one list are NA, so is the result, whatever the others come to. */
export type Voiders = readonly (readonly number[])[];

/** Whether an operand that may fail could turn out not to matter. */
export function canVoid(voiders: Voiders, mayFail: readonly boolean[]): boolean {
  return voiders.some((list) => mayFail.some((may, index) => may && !list.includes(index)));
}

/**
 * Steps that forget a fault where NA voids it would slow every loop, so they stand in comments. A loop that has met a
 * fault goes on from that cell with the `wary` form of its text.
 */
const ifWary = (text: string): string => `/*<${text}>*/`;

export function wary(text: string): string {
  return text.replace(/\/\*<|>\*\//g, '');
}

/** A fault is put aside with the value that its message names, which a later fault would overwrite. */
const keepFault = (name: string): string => `${name} = fault, ${name}v = faulty`;
const keptFault = (name: string): string => `(faulty = ${name}v, ${name})`;

function isLong(operands: readonly string[]): boolean {
  return operands.join().replace(/\/\*<.*?>\*\//g, '').length > CHEAP_TEXT;
}

/** Builds the text of one expression, and keeps the local names that it needs. */
export class Formula {
  private readonly locals = ['t'];

  apply({ text, eager }: Operator, operands: readonly string[]): string {
    const steps: string[] = [];
    const names = operands.map((operand, index) =>
      index < (eager ?? operands.length) ? this.named(operand, steps) : operand,
    );
    return `(${[...steps, text(...names)].join(', ')})`;
  }

  /** As `apply`, for numbers in a long loop. A fault in an operand that was not needed, or that NA voids, is forgotten. */
  applyInLoop(operator: Operator, operands: readonly string[], voiders: Voiders = []): string {
    const { unbranched, needs } = operator;
    const voids = canVoid(voiders, operands.map(mayFault));
    const isLazy = needs !== undefined && isLong(operands.slice(1));
    if (!voids && (!unbranched || isLazy)) return this.apply(operator, operands);
    const [steps, names, faults]: string[][] = [[], [], []];
    const need = (index: number): string | undefined => (index > 0 ? needs?.(names[0])[index - 1] : undefined);
    const outer = voids ? this.newFault() : '';
    const head = voids ? ifWary(`${keepFault(outer)},`) : '';
    for (const [index, operand] of operands.entries()) {
      const flag = isName(operand) ? undefined : need(index);
      const before = flag && !isLazy ? this.local('fault', steps) : undefined;
      const text = flag && isLazy ? `(${flag} ${ifWary(`| ${faults[0]}`)}) !== 0 ? ${operand} : NaN` : operand;
      faults.push(voids && mayFault(operand) ? this.newFault() : '0');
      names.push(this.named(text, steps));
      if (faults[index] !== '0')
        steps.push(`${ifWary('fault = 0,')} ${steps.pop()} ${ifWary(`, ${keepFault(faults[index])}`)}`);
      if (before) steps.push(`fault = ${before} | (fault & -(${flag}))`);
    }
    // A voider that is NA only through a fault of its own voids nothing.
    const hasValue = (index: number): string => `${isPresent(names[index])} | ((${faults[index]} > 0) | 0)`;
    const counted = faults.flatMap((fault, index) => {
      const flags = voiders.filter((list) => !list.includes(index)).map((list) => list.map(hasValue).join(' | '));
      const counts = `${fault} & -((${[need(index) ?? '1', ...flags].join(') & (')}))`;
      return fault === '0' ? [] : `(${counts}) && ${keptFault(fault)}`;
    });
    const settled = voids ? ifWary(`fault = ${[`${outer} && ${keptFault(outer)}`, ...counted].join(' || ')},`) : '';
    return `(${head}${[...steps, settled + (unbranched ?? operator.text)(...names)].join(', ')})`;
  }

  get declarations(): string {
    return `let ${this.locals.join(', ')};`;
  }

  private named(operand: string, steps: string[]): string {
    return isName(operand) ? operand : this.local(operand, steps);
  }

  private local(value: string, steps: string[]): string {
    const name = this.newLocal();
    steps.push(`${name} = ${value}`);
    return name;
  }

  private newLocal(): string {
    const name = `t${this.locals.length}`;
    this.locals.push(name);
    return name;
  }

  private newFault(): string {
    const name = this.newLocal();
    this.locals.push(`${name}v`);
    return name;
  }
}

function isName(operand: string): boolean {
  return /^\w+$/.test(operand);
}

type Reader<Value> = () => Value;
type ClosureMaker = <Value>(...operands: Reader<Value>[]) => Reader<Value>;
const closureMakers = new WeakMap<Operator, ClosureMaker>();

/** The operator over operands that are read one cell at a time. Its code is generated once and then shared. */
export function closureOf<Value>(operator: Operator, operands: readonly Reader<Value>[]): Reader<Value> {
  let make = wantsOwnCode() ? undefined : closureMakers.get(operator);
  if (!make) {
    const names = operands.map((_, index) => `read${index}`);
    const formula = new Formula();
    const calls = names.map((name) => `${name}()`);
    const text = formula.apply(operator, calls);
    const body = `return (${names}) => () => { ${FAULT_LOCALS} ${formula.declarations} const value = ${text}; return fault === 0 ? value : raise(fault, faulty); };`;
    make = generate<ClosureMaker>(operatorBindings(), body, wantsOwnCode());
    if (!wantsOwnCode()) closureMakers.set(operator, make);
  }
  return make(...operands);
}
