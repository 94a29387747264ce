import { graphemes } from '../index.ts';
import type { Key } from './keys.ts';

/** No character, with all its marks, is longer. */
const LOOK_AROUND = 32;

/** Text with a cursor, and the Emacs keys that shells have. */
export class Editor {
  text = '';
  cursor = 0;
  private killed = '';

  get lineStart(): number {
    return this.cursor === 0 ? 0 : this.text.lastIndexOf('\n', this.cursor - 1) + 1;
  }

  get lineEnd(): number {
    const end = this.text.indexOf('\n', this.cursor);
    return end < 0 ? this.text.length : end;
  }

  set(text: string): void {
    [this.text, this.cursor] = [text, text.length];
  }

  /** Puts `text` in place of what lies between the cursor and `other`. */
  replace(other: number, text: string): void {
    const [from, to] = [Math.min(this.cursor, other), Math.max(this.cursor, other)];
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
    this.cursor = from + text.length;
  }

  /** False if there is no such line. */
  moveLine(by: -1 | 1): boolean {
    const { lineStart, lineEnd } = this;
    if (by < 0 ? lineStart === 0 : lineEnd === this.text.length) return false;
    const column = graphemes(this.text.slice(lineStart, this.cursor)).length;
    this.cursor = by < 0 ? lineStart - 1 : lineEnd + 1;
    this.cursor =
      this.lineStart + graphemes(this.text.slice(this.lineStart, this.lineEnd)).slice(0, column).join('').length;
    return true;
  }

  press({ name, text }: Key): void {
    const target = this.motion(name);
    const doomed = this.kill(name);
    if (text) this.replace(this.cursor, text);
    else if (target !== undefined) this.cursor = target;
    else if (doomed !== undefined) {
      this.killed = this.text.slice(Math.min(this.cursor, doomed), Math.max(this.cursor, doomed)) || this.killed;
      this.replace(doomed, '');
    } else if (name === 'backspace') this.replace(this.previous(), '');
    else if (name === 'delete' || name === 'ctrl+d') this.replace(this.next(), '');
    else if (name === 'ctrl+y') this.replace(this.cursor, this.killed);
    else if (name === 'ctrl+t') this.transpose();
  }

  private motion(name: string): number | undefined {
    if (name === 'left' || name === 'ctrl+b') return this.previous();
    if (name === 'right' || name === 'ctrl+f') return this.next();
    if (name === 'home' || name === 'ctrl+a') return this.lineStart;
    if (name === 'end' || name === 'ctrl+e') return this.lineEnd;
    if (['ctrl+left', 'meta+left', 'meta+b'].includes(name)) return this.wordStart(/[\p{L}\p{N}_.]/u);
    return ['ctrl+right', 'meta+right', 'meta+f'].includes(name) ? this.wordEnd() : undefined;
  }

  private kill(name: string): number | undefined {
    if (name === 'ctrl+k') return Math.max(this.lineEnd, this.next());
    if (name === 'ctrl+u') return this.lineStart;
    if (name === 'ctrl+w') return this.wordStart(/\S/);
    if (name === 'meta+backspace') return this.motion('meta+b');
    return name === 'meta+d' ? this.wordEnd() : undefined;
  }

  private previous(): number {
    return (
      this.cursor -
      (graphemes(this.text.slice(Math.max(0, this.cursor - LOOK_AROUND), this.cursor)).at(-1)?.length ?? 0)
    );
  }

  private next(): number {
    return this.cursor + (graphemes(this.text.slice(this.cursor, this.cursor + LOOK_AROUND))[0]?.length ?? 0);
  }

  private wordStart(letter: RegExp): number {
    let at = this.cursor;
    while (at > 0 && !letter.test(this.text[at - 1])) at--;
    while (at > 0 && letter.test(this.text[at - 1])) at--;
    return at;
  }

  private wordEnd(): number {
    return this.cursor + (/^[^\p{L}\p{N}_.]*[\p{L}\p{N}_.]*/u.exec(this.text.slice(this.cursor))?.[0].length ?? 0);
  }

  private transpose(): void {
    if (this.cursor === this.lineEnd && this.cursor > this.lineStart) this.cursor = this.previous();
    const [from, to] = [this.previous(), this.next()];
    const swapped = this.text.slice(this.cursor, to) + this.text.slice(from, this.cursor);
    this.cursor = to;
    this.replace(from, swapped);
  }
}
