let serial = 0;

/**
 * The one place where text becomes code. The text holds only integers and names of our own: a user's text and numbers
 * arrive through `bindings`.
 *
 * V8 shares compiled code between identical texts, and shared code cannot treat its arrays as constants, which makes
 * a long loop twice as slow. `fresh` buys code of its own at the price of compiling it.
 */
export function generate<Result>(bindings: Readonly<Record<string, unknown>>, body: string, fresh = false): Result {
  return compile<Result>(Object.keys(bindings), body, fresh)(bindings);
}

/**
 * The text of a function whose loops read the bindings. V8 folds an array's address and length into a nested loop only
 * if the array is a local of the function.
 */
export function loopFunction(names: readonly string[], parameters: string, statements: string): string {
  const used = names.filter((name) => statements.includes(name));
  const locals = used.map((name) => `const ${name} = ${name}$;`).join('');
  return `((${used.map((name) => `${name}$`)}) => ((${parameters}) => { ${locals} ${statements} }))(${used})`;
}

const KEPT_LOOPS = 500;
const keptLoops = new Map<string, (inputs: object) => unknown>();

export interface LoopText {
  /** Makes what the text alone decides, and no job leaves anything in for later. */
  readonly scratch: () => object;
  /** The arrays and numbers of one job. */
  readonly inputs: object;
  readonly parameters: string;
  readonly statements: string;
}

/**
 * A `loopFunction`. Compiling one takes as long as a few million cells do, so jobs with the same text share a loop,
 * whose constants are its scratch. A `fresh` one has its inputs for constants too.
 */
export function loopOf<Loop>({ scratch, inputs, parameters, statements }: LoopText, fresh: boolean): Loop {
  if (fresh) {
    const bindings = { ...scratch(), ...inputs };
    return generate(bindings, `return ${loopFunction(Object.keys(bindings), parameters, statements)};`, true);
  }
  const text = `const { ${Object.keys(inputs)} } = inputs; ${statements}`;
  let bind = keptLoops.get(text);
  if (!bind) {
    const bindings = { ...scratch() };
    const loop = loopFunction(Object.keys(bindings), `inputs, ${parameters}`, text);
    bind = generate<(inputs: object) => unknown>(
      bindings,
      `const loop = ${loop}; return (inputs) => loop.bind(undefined, inputs);`,
      true,
    );
    if (keptLoops.size > KEPT_LOOPS) keptLoops.clear();
    keptLoops.set(text, bind);
  }
  return bind(inputs) as Loop;
}

/** As `generate`, for code that runs with many sets of bindings. */
export function compile<Result>(names: readonly string[], body: string, fresh = false): (bindings: object) => Result {
  // A choice between a number and the global NaN puts that number on the heap. One with 0 / 0 stays in a register.
  const code = body.replace(/(?<![\w.])NaN\b/g, '(0 / 0)');
  const text = `'use strict'; const { ${names} } = bindings;\n${code}${fresh ? `\n// ${serial++}` : ''}`;
  const make = new Function('bindings', text) as (bindings: object) => Result;
  return fresh ? (bindings) => make(pinned(bindings)) : make;
}

/** A short typed array lives on the heap, and has no fixed address, until its buffer is asked for. */
function pinned(bindings: object): object {
  for (const value of Object.values(bindings)) if (ArrayBuffer.isView(value)) void value.buffer;
  return bindings;
}

/**
 * A copy of a function with compiled code of its own, so that V8 folds its settings and arrays into its loops. One
 * kernel, written once, thus serves every operator at the speed of a loop written for it. The function must use
 * nothing but its parameters and the globals.
 */
export function specialised<Maker extends (...parameters: never[]) => unknown>(maker: Maker): Maker {
  return generate<Maker>({}, `return ${maker};`, true);
}

let sharesCode = true;

/**
 * Gives each closure that `bind` makes code of its own. That is slow to make, but each of its calls then always goes
 * to one place, so the JavaScript engine can inline a whole expression.
 */
export function withOwnCode<Result>(bind: () => Result): Result {
  const shared = sharesCode;
  sharesCode = false;
  try {
    return bind();
  } finally {
    sharesCode = shared;
  }
}

export function wantsOwnCode(): boolean {
  return !sharesCode;
}

/** The maker of a closure, `specialised` under `withOwnCode`. */
export function closureMaker<Maker extends (...parameters: never[]) => unknown>(maker: Maker): Maker {
  return sharesCode ? maker : specialised(maker);
}
