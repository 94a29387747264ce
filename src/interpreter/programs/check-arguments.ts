// What stands in a call's parentheses is read only when the call is bound, and a check has no objects to bind to.

import { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { NA, NA_TYPE, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import { Unexpected } from '../../language/expression.ts';
import { endOf, type Group, type Item, isGroup, type Name, type Syntax, type Token } from '../../language/syntax.ts';
import { Arguments } from '../expression/arguments.ts';
import { Binder } from '../expression/binder.ts';
import { derived, type Expr } from '../expression/expr.ts';
import type { DmlFunction } from '../records.ts';
import type { Session } from '../session.ts';

/** Takes every expression for NA and every dimension for granted, and gives up where an object is needed. */
class BlindBinder extends Binder {
  override bind(_syntax: Syntax): Expr {
    return derived(NA_TYPE, [], () => NA);
  }

  override reference(name: Name): Expr {
    return this.bind(name);
  }

  override dimension({ value }: Name): Dimension {
    return new Dimension(value, TEXT, this.session.journal);
  }

  override object<Found extends Named>(): Found {
    throw new DmlError('no object is known');
  }
}

/** Whatever the function, its arguments are expressions, with keywords and punctuation among them. */
function checkExpressions(group: Group, isFunction: boolean): void {
  for (const cursor = Cursor.inside(group); !cursor.done; ) {
    // A command's list may map a name to several things: place = ('Country' 'State').
    if (!isFunction && cursor.accept('=')) cursor.acceptGroup('parentheses');
    else if (cursor.at(':', '%', ',') || (cursor.atName() && !cursor.atExpression())) cursor.take();
    else cursor.expression();
  }
}

/** A missing argument or a wrong keyword. A spare argument counts only where the function has just one form. */
function checkSignature(session: Session, known: DmlFunction, name: Name, group: Group): void {
  const cursor = Cursor.inside(group);
  const isFixed = !/[[\n|]|\.\.\./.test(known.signature);
  try {
    known.bind(new Arguments(new BlindBinder(session), cursor, name));
    cursor.end();
  } catch (error) {
    // Any other failure may come of binding blind.
    if (!(error instanceof Unexpected) || (error.wanted === ')' && !isFixed)) return;
    error.fix ??= `It is written ${known.signature}`;
    throw error;
  }
}

/** Checks each call among the items. A mistake that comes with a name is none if an object has that name. */
export function checkArguments(
  session: Session,
  items: readonly Item[],
  report: (mistake: DmlError, name?: Token) => void,
): void {
  items.forEach((group, index) => {
    if (!isGroup(group)) return;
    const name = items[index - 1] as Item | undefined;
    if (group.kind === 'parentheses' && name?.kind === 'name') {
      const known = endOf(name) === group.offset ? session.vocabulary.functions.get(name.value) : undefined;
      let unless: Token | undefined;
      try {
        checkExpressions(group, endOf(name) === group.offset && name.value !== 'COLUMNS');
        unless = name;
        // In FILEREAD, attributes may stand before VALUE.
        const readsField = group.items.some((item) => item.kind === 'name' && item.value === 'VALUE');
        if (known && !readsField) checkSignature(session, known, name as Name, group);
      } catch (error) {
        if (!(error instanceof DmlError)) throw error;
        report(error, unless);
      }
    }
    checkArguments(session, group.items, report);
  });
}
