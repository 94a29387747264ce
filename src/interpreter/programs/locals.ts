// A program's arguments and local variables. Statements are bound to one set of them, and a recursive call sets
// their contents aside until it returns.

import type { Named } from '../../cube/named.ts';
import { NO_SLOTS } from '../../cube/slot-lists.ts';
import { type Cell, type DataType, NA, NA_TYPE } from '../../cube/types.ts';
import { Valueset } from '../../cube/valueset.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Statement } from '../../language/reader.ts';
import type { Name } from '../../language/syntax.ts';
import { acceptDataType } from '../commands/data-type.ts';
import { Binder, type Scope } from '../expression/binder.ts';
import type { Expr } from '../expression/expr.ts';
import type { Session } from '../session.ts';

export interface Declaration {
  readonly name: Name;
  readonly isArgument: boolean;
  /** A WORKSHEET has neither a type nor a dimension. */
  readonly type?: DataType;
  readonly dimension?: Name;
  readonly isValueset?: boolean;
}

export function parseDeclaration({ tokens }: Statement): Declaration {
  const cursor = Cursor.over(tokens);
  const isArgument = cursor.name().value.startsWith('ARG');
  const name = cursor.name();
  const type = acceptDataType(cursor);
  const word = type ? undefined : cursor.accept('VALUESET', 'WORKSHEET');
  const dimension = type || word === 'WORKSHEET' ? undefined : cursor.name('a data type or a dimension');
  if (cursor.peek()?.kind === 'angles') {
    throw new DmlError('a local variable cannot have dimensions', { place: cursor.place, fix: 'Use DEFINE.' });
  }
  cursor.end();
  return { name, isArgument, type, dimension, isValueset: word === 'VALUESET' };
}

export class Local {
  value: Cell = NA;
  type: DataType;
  readonly valueset: Valueset | undefined;
  /** It takes the type of whatever it is given. */
  readonly isWorksheet: boolean;
  private made: Expr | undefined;

  constructor(
    session: Session,
    readonly declaration: Declaration,
    private readonly adopt: (local: Local, type: DataType) => void,
  ) {
    const { name, type, isValueset } = declaration;
    const dimension = declaration.dimension && session.binder.dimension(declaration.dimension);
    this.type = type ?? dimension?.type ?? NA_TYPE;
    this.isWorksheet = !type && !dimension;
    this.valueset = dimension && isValueset ? new Valueset(name.value, dimension, [], session.journal) : undefined;
  }

  /** The same object for as long as the type stays, by which PUSH and POP know the local. */
  get expr(): Expr {
    if (this.made?.type === this.type) return this.made;
    const store = (value: Cell): void => {
      this.value = value;
    };
    const members = this.type.dimension?.members;
    const read = members ? () => (members.positionOf(this.value as number) < 0 ? NA : this.value) : () => this.value;
    const adopt = this.isWorksheet ? (type: DataType) => this.adopt(this, type) : undefined;
    const target = { store, adopt, name: () => this.declaration.name.value };
    this.made = { type: this.type, dimensions: [], parts: [], read, target };
    return this.made;
  }
}

export class Locals {
  readonly arguments: readonly Local[];
  /** Its valuesets, which stand ahead of the catalog while it runs. */
  readonly objects = new Map<string, Named>();
  /** It is replaced when a WORKSHEET takes another type, so that statements are bound again. */
  binder: Binder;
  private readonly all: Local[] = [];
  private readonly byName = new Map<string, Local>();
  private readonly scope: Scope = ({ value }) => {
    const local = this.byName.get(value);
    return local?.valueset ? undefined : local?.expr;
  };

  constructor(
    private readonly session: Session,
    declarations: readonly Declaration[],
  ) {
    this.binder = new Binder(session, this.scope);
    for (const declaration of declarations) {
      const { name } = declaration;
      if (this.byName.has(name.value)) throw new DmlError(`${name.value} is declared twice`, { place: name });
      const local = new Local(session, declaration, (own, type) => this.retype(own, type));
      this.all.push(local);
      this.byName.set(name.value, local);
      if (local.valueset) this.objects.set(name.value, local.valueset);
    }
    this.arguments = this.all.filter(({ declaration }) => declaration.isArgument);
  }

  /** Whether the dimensions that the declarations name are still the same objects. */
  get isCurrent(): boolean {
    const { catalog } = this.session;
    return this.all.every(({ declaration: { dimension }, type }) => {
      return !dimension || catalog.find(dimension.value) === type.dimension;
    });
  }

  get hasWorksheet(): boolean {
    return this.all.some(({ isWorksheet }) => isWorksheet);
  }

  retype(local: Local, type: DataType): void {
    if (local.type === type) return;
    local.type = type;
    this.binder = new Binder(this.session, this.scope);
    if (this.session.binder.scope === this.scope) this.session.binder = this.binder;
  }

  clear(): void {
    for (const local of this.all) {
      local.value = NA;
      if (local.valueset?.status.length) local.valueset.limit(NO_SLOTS);
    }
  }

  /** Returns what puts the present contents back. */
  setAside(): () => void {
    const held = this.all.map(({ value, type, valueset }) => ({ value, type, slots: valueset?.status }));
    return () => {
      this.all.forEach((local, index) => {
        local.value = held[index].value;
        local.valueset?.limit(held[index].slots);
        this.retype(local, held[index].type);
      });
    };
  }
}
