/** `make`, remembering its last answer: a pattern or a template is seldom different from one cell to the next. */
export function lastResult<Result>(make: (text: string) => Result): (text: string) => Result {
  let last: { readonly text: string; readonly result: Result } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, result: make(text) };
    return last.result;
  };
}
