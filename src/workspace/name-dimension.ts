import { Dimension } from '../cube/dimension.ts';
import { Journal } from '../cube/journal.ts';
import { Members } from '../cube/members.ts';
import { TEXT } from '../cube/types.ts';
import { DmlError } from '../errors/dml-error.ts';

/**
 * NAME, whose values are the names of the current workspace's objects. They only mirror the catalog, so they change
 * past the journal; a name keeps its slot for good, so that a status brought back by an undo still means the same.
 */
export class NameDimension extends Dimension {
  private readonly known = new Map<string, number>();

  constructor(journal: Journal) {
    super('NAME', TEXT, journal, new Members(new Journal()));
  }

  /** Takes these values. If they differ from the present ones, all are then in status. */
  mirror(names: readonly string[]): void {
    const { members, known } = this;
    if (names.length === this.size && names.every((name, at) => members.keys[members.order[at]] === name)) return;
    const fresh = names.filter((name) => !known.has(name));
    for (const name of fresh) known.set(name, known.size);
    this.narrow(undefined);
    members.append(fresh);
    members.rearrange(names.map((name) => known.get(name) as number));
  }

  override keyFor(): never {
    throw new DmlError('the values of NAME are the names of objects', { fix: 'Use DEFINE, DELETE, RENAME or MOVE.' });
  }
}
