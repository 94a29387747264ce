/** Finds lines in one text. It keeps what it has found, so a loop over all the lines reads the text once. */
export class LineIndex {
  private readonly starts = [0];
  private searches = 0;
  private numbers: Map<string, number> | undefined;

  constructor(readonly text: string) {}

  get count(): number {
    this.startOf(Infinity);
    return this.starts.length - 1;
  }

  /** The lines from one index up to another, counting from 0; undefined if there are none. */
  slice(from: number, to: number): string | undefined {
    const [start, end] = [this.startOf(from), this.startOf(to)];
    return end > start ? this.text.slice(start, end - 1) : undefined;
  }

  /** All the lines from an index on. */
  from(index: number): string | undefined {
    const start = this.startOf(index);
    return start <= this.text.length ? this.text.slice(start) : undefined;
  }

  /** The number of the line at which a line or a block of lines first occurs, or 0. */
  numberOf(wanted: string): number {
    const { text } = this;
    if (this.searches++ === 0 || wanted.includes('\n')) {
      const index = `\n${text}\n`.indexOf(`\n${wanted}\n`);
      return index < 0 ? 0 : new LineIndex(text.slice(0, index)).count;
    }
    this.numbers ??= new Map(
      text
        .split('\n')
        .map((line, index) => [line, index + 1] as const)
        .reverse(),
    );
    return this.numbers.get(wanted) ?? 0;
  }

  /** Past the last line, it is one more than the text's length. */
  private startOf(index: number): number {
    const { starts, text } = this;
    for (let last = starts[starts.length - 1]; starts.length <= index && last <= text.length; ) {
      last = text.indexOf('\n', last) + 1 || text.length + 1;
      starts.push(last);
    }
    return starts[Math.min(index, starts.length - 1)];
  }
}
