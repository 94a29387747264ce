/** A family of up to this many can be written out child by child. */
export const WRITTEN_OUT = 12;

/**
 * Writes text about each child of a family, in one of two ways: for a known size, child by child with a local for each
 * value; otherwise as loops over lists. An algorithm is thus written once, and runs in registers where that pays.
 */
export class Siblings {
  private readonly locals = new Set<string>();
  private readonly entries = new Map<string, string>();

  /** In the looped form, the text expects `size`, and for each value `x` a list `xList`. */
  constructor(readonly size: number | undefined) {}

  /** `text` gets a way to name the child's own values, and its number in the family. */
  each(text: (own: (value: string) => string, child: string) => string): string {
    if (this.size === undefined) return `for (let n = 0; n < size; n++) { ${text((value) => `${value}List[n]`, 'n')} }`;
    return Array.from({ length: this.size }, (_, child) => text((value) => this.local(value, child), `${child}`)).join(
      '\n',
    );
  }

  local(value: string, child: number): string {
    this.locals.add(`${value}${child}`);
    return `${value}${child}`;
  }

  /** An entry of a table that has one for every child of the pass. Written out, it is read once, by `head`. */
  entry(table: string, child: string): string {
    if (this.size === undefined) return `${table}[step + n]`;
    this.entries.set(`${table}${child}`, `${table}[step + ${child}]`);
    return `${table}${child}`;
  }

  /** What must come before the loop over the columns. Ask for it last. */
  get head(): string {
    const entries = [...this.entries].map(([name, value]) => `const ${name} = ${value};`).join('');
    return `${entries} const size = ${this.size ?? 'firstChild[index + 1] - step'};`;
  }

  /** What must come first inside that loop. */
  get declarations(): string {
    return this.locals.size > 0 ? `let ${[...this.locals]};` : '';
  }
}
