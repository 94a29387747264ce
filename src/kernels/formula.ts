// Turns rows of the operator table into code: the text of a fused loop's expression, or a closure.
import { FAULT_LOCALS } from './arithmetic.ts';
import { generate, wantsOwnCode } from './generate.ts';
import { type Operator, operatorBindings } from './operators.ts';

/** Operands of more text than this take longer to evaluate needlessly than a mispredicted branch does. */
const CHEAP_TEXT = 1200;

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

  /** As `apply`, for numbers in a long loop. A fault in an operand that was not needed is forgotten. */
  applyInLoop(operator: Operator, operands: readonly string[]): string {
    const { unbranched, needs } = operator;
    const [first, ...others] = operands;
    if (!unbranched || (needs && others.join().length > CHEAP_TEXT)) return this.apply(operator, operands);
    if (!needs) return this.apply({ text: unbranched }, operands);
    const steps: string[] = [];
    const name = this.named(first, steps);
    const names = others.map((operand, index) => {
      if (isName(operand)) return operand;
      const before = this.local('fault', steps);
      const value = this.local(operand, steps);
      steps.push(`fault = ${before} | (fault & -(${needs(name)[index]}))`);
      return value;
    });
    return `(${[...steps, unbranched(name, ...names)].join(', ')})`;
  }

  get declarations(): string {
    return `let ${this.locals.join(', ')};`;
  }

  private named(operand: string, steps: string[]): string {
    return isName(operand) ? operand : this.local(operand, steps);
  }

  private local(value: string, steps: string[]): string {
    const name = `t${this.locals.length}`;
    this.locals.push(name);
    steps.push(`${name} = ${value}`);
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
