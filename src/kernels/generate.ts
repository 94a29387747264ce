let serial = 0;

/**
 * The one place where text becomes code. The text holds only integers and names of our own: a user's text and numbers
 * arrive through `bindings`.
 *
 * V8 shares compiled code between identical texts, and shared code cannot treat its arrays as constants, which makes
 * a long loop twice as slow. `fresh` buys code of its own at the price of compiling it.
 */
export function generate<Result>(bindings: Readonly<Record<string, unknown>>, body: string, fresh = false): Result {
  const names = Object.keys(bindings);
  const constants = names.map((name, index) => `const ${name} = bindings[${index}];`).join('');
  const text = `'use strict';${constants}\n${body}${fresh ? `\n// ${serial++}` : ''}`;
  return new Function('bindings', text)(Object.values(bindings)) as Result;
}
