// Output on its way to the screen. The engine waits while too much is held here, so no report is ever whole in memory.
import { printable, widthOf } from '../index.ts';
import type { Link } from './link.ts';
import { paint } from './paint.ts';

interface Piece {
  readonly text: string;
  readonly isNotice: boolean;
}

export class Pager {
  /** Whether the user has been asked since `begin`. */
  hasWaited = false;
  private pieces: Piece[] = [];
  /** The screen rows that may still be filled before the user is asked. */
  private room = 0;
  private skips = false;
  private ended = false;

  constructor(private readonly link: Link) {}

  /** Whether a line is held back until the user asks for it. */
  get isWaiting(): boolean {
    return this.room <= 0 && this.pieces.length > 0;
  }

  /** Whether the user is turning pages, even if the next has yet to fill. */
  get isTurning(): boolean {
    return this.isWaiting || (this.hasWaited && !this.ended && this.room < Infinity);
  }

  get isEmpty(): boolean {
    return this.pieces.length === 0;
  }

  /** The start of a line whose end has not been printed. */
  get unfinished(): string {
    return this.isWaiting ? '' : printable(this.pieces.map(({ text }) => text).join(''));
  }

  begin(room: number): void {
    [this.room, this.skips, this.ended, this.hasWaited] = [room, false, false, false];
    this.link.skipOutput(false);
  }

  /** No more is coming, so an open line is whole. */
  end(): void {
    this.ended = true;
  }

  add(text: string, isNotice: boolean): void {
    if (this.skips && !isNotice) this.link.shown(text.length);
    else for (const line of text.match(/[^\n]*\n|[^\n]+/g) ?? []) this.pieces.push({ text: line, isNotice });
  }

  allow(rows: number): void {
    this.room = rows;
  }

  /** Drops the rest of the results. Notices still show. */
  skip(): void {
    const { pieces } = this;
    [this.pieces, this.skips, this.room] = [[], true, Infinity];
    this.link.skipOutput(true);
    for (const { text, isNotice } of pieces) this.add(text, isNotice);
  }

  /** The whole lines that there is room for, safe for a terminal. */
  take(width: number): string {
    let [ready, line, taken] = ['', '', 0];
    for (let index = 0; index < this.pieces.length && this.room > 0; index++) {
      const { text, isNotice } = this.pieces[index];
      line += text;
      // A line that never ends is shown in parts, or the engine would wait for ever.
      const isWhole = text.endsWith('\n') || line.length > 1 << 14 || (this.ended && index === this.pieces.length - 1);
      if (!isWhole) continue;
      const shown = printable(line.replace(/\n$/, ''));
      ready += `${isNotice ? paint(shown, 'notice') : shown}\n`;
      this.room -= Math.max(1, Math.ceil(widthOf(shown) / width));
      this.link.shown(line.length);
      [line, taken] = ['', index + 1];
    }
    this.pieces = this.pieces.slice(taken);
    this.hasWaited ||= this.isWaiting;
    return ready;
  }
}
