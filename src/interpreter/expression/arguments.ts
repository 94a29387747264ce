import type { Dimension } from '../../cube/dimension.ts';
import type { Place } from '../../errors/place.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Session } from '../session.ts';
import type { Binder } from './binder.ts';
import type { Expr } from './expr.ts';

/** A function's arguments, read from left to right and bound as they are read. Keywords are for `cursor`. */
export class Arguments {
  readonly session: Session;

  constructor(
    readonly binder: Binder,
    readonly cursor: Cursor,
    /** The function's name in the call. */
    readonly place: Place,
  ) {
    this.session = binder.session;
  }

  get more(): boolean {
    return !this.cursor.done;
  }

  any(): Expr {
    return this.binder.bind(this.cursor.expression());
  }

  /** All that are left, of any type. */
  rest(): Expr[] {
    const list: Expr[] = [];
    while (this.more) list.push(this.any());
    return list;
  }

  /** One or more, up to the end. */
  each<Item>(read: () => Item): Item[] {
    const items = [read()];
    while (this.more) items.push(read());
    return items;
  }

  /** In its own numeric type, so its cells are units. */
  number(): Expr {
    return this.binder.number(this.cursor.expression());
  }

  decimal(): Expr {
    return this.binder.decimal(this.cursor.expression());
  }

  text(): Expr {
    return this.binder.text(this.cursor.expression());
  }

  boolean(): Expr {
    return this.binder.boolean(this.cursor.expression());
  }

  dimension(): Dimension {
    return this.binder.dimension(this.cursor.name('a dimension'));
  }
}
