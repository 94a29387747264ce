import type { Dimension } from '../../cube/dimension.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import { requiredText } from '../expression/required-text.ts';
import type { Command, Family } from '../records.ts';
import { bound, type Session } from '../session.ts';
import { bindSavable, type PastStatus, type Savable, type Saved } from './saved.ts';

/** A program that pushes in a loop and never pops is stopped here, well before memory runs out. */
const MOST_PUSHED = 1_000_000;

/** What PUSH has saved, oldest first, with the markers of PUSHLEVEL in between. */
export class Pushed {
  private readonly entries: (Saved | string)[] = [];

  constructor(private readonly session: Session) {}

  push(entry: Saved | string): void {
    if (this.entries.length >= MOST_PUSHED) {
      throw new DmlError(`at most ${MOST_PUSHED} values can be pushed`, { fix: 'Give each PUSH its POP.' });
    }
    this.toggle(this.entries.length, entry, false);
  }

  pop(subject: object): void {
    const index = this.entries.findLastIndex((entry) => isOf(entry, subject));
    if (index >= 0) this.take(index, true);
  }

  popLevel(marker: string, restores: boolean): void {
    const index = this.entries.lastIndexOf(marker);
    if (index < 0) throw new DmlError(`no PUSHLEVEL '${marker}' is open`);
    while (this.entries.length > index) this.take(this.entries.length - 1, restores);
  }

  /** Drops a dimension's pushed statuses, as MAINTAIN does. */
  forget(dimension: Dimension): void {
    for (let index = this.entries.length - 1; index >= 0; index--) {
      if (isOf(this.entries[index], dimension)) this.take(index, false);
    }
  }

  countOf(subject: object): number {
    return this.entries.filter((entry) => isOf(entry, subject)).length;
  }

  /** Oldest first. */
  statusesOf(dimension: Dimension): (PastStatus & { readonly holds: number })[] {
    return this.entries.flatMap((entry) => (isOf(entry, dimension) && entry.status?.()) || []);
  }

  private take(index: number, restores: boolean): void {
    const entry = this.entries[index];
    if (restores && typeof entry !== 'string') entry.restore();
    this.toggle(index, entry, true);
  }

  private toggle(index: number, entry: Saved | string, present: boolean): void {
    let there = present;
    this.session.journal.apply(() => {
      if (there) this.entries.splice(index, 1);
      else this.entries.splice(index, 0, entry);
      there = !there;
    });
  }
}

function isOf(entry: Saved | string, subject: object): entry is Saved {
  return typeof entry !== 'string' && entry.subject === subject;
}

export function parseSavables(cursor: Cursor): (session: Session) => Savable[] {
  const names = cursor.names('a dimension, a valueset, an option or a variable');
  return bound((binder) => names.map((name) => bindSavable(binder, name)));
}

const PUSH: Command = {
  name: 'PUSH',
  abbreviations: ['PSH'],
  signature: 'PUSH name ...',
  help: 'Saves the status of dimensions, and the values of valuesets, options and single-cell variables, for POP.',
  example: "PUSH store DECIMALS\nLIMIT store TO 'York'\nPOP store DECIMALS",
  parse(cursor) {
    const savables = parseSavables(cursor);
    return (session) => {
      for (const { save } of savables(session)) session.state(Pushed).push(save());
    };
  },
};

const POP: Command = {
  name: 'POP',
  signature: 'POP name ...',
  help: 'Brings back what the latest PUSH of each name saved. A name with nothing saved is left as it is.',
  parse(cursor) {
    const savables = parseSavables(cursor);
    return (session) => {
      for (const { subject } of savables(session)) session.state(Pushed).pop(subject);
    };
  },
};

const PUSHLEVEL: Command = {
  name: 'PUSHLEVEL',
  signature: "PUSHLEVEL 'marker'",
  help: 'Starts a series of PUSH statements that one POPLEVEL will undo.',
  example: "PUSHLEVEL 'report'\nPUSH store DECIMALS\nPOPLEVEL 'report'",
  parse(cursor) {
    const marker = cursor.expression();
    return (session) => session.state(Pushed).push(requiredText(session, marker, 'a marker'));
  },
};

const POPLEVEL: Command = {
  name: 'POPLEVEL',
  abbreviations: ['PPL'],
  signature: "POPLEVEL 'marker' [DISCARD]",
  help: 'Pops all that was pushed since the latest PUSHLEVEL with this marker. DISCARD drops it and changes nothing.',
  parse(cursor) {
    const marker = cursor.expression();
    const restores = !cursor.accept('DISCARD');
    return (session) => session.state(Pushed).popLevel(requiredText(session, marker, 'a marker'), restores);
  },
};

export const pushCommands: Family = { title: 'Status', commands: [PUSH, POP, PUSHLEVEL, POPLEVEL] };
