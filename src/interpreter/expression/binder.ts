import { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { BOOLEAN, type DataType, DECIMAL, INTEGER, LONGINTEGER, NA, NA_TYPE, TEXT } from '../../cube/types.ts';
import { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Call, Literal, Name, Syntax } from '../../language/syntax.ts';
import { withArticle } from '../../workspace/catalog.ts';
import { unsupportedError } from '../help/unsupported.ts';
import type { DmlFunction } from '../records.ts';
import type { Session } from '../session.ts';
import { shortenedTo } from '../vocabulary.ts';
import { Arguments } from './arguments.ts';
import { firstMatch } from './cases.ts';
import { convert, toDecimal, toNumber, truthOf } from './convert.ts';
import { constant, type Expr } from './expr.ts';
import { withNaTrigger } from './formula.ts';
import { looseType, MAX_PRODUCT_SCALE, operate } from './operations.ts';
import { type Qualified, readQualifiers } from './qualifiers.ts';
import { dimensionExpr, optionExpr, type Qualifier, qualify, variableExpr } from './references.ts';
import { withinTextLimits } from './text-size.ts';
import { bindOperands, tupleValue } from './tuples.ts';

/** What a name means ahead of the catalog: a program's local, a model's line, a parameter. */
export type Scope = (name: Name) => Expr | undefined;

/** Turns syntax into expressions, by the names that are defined now. */
export class Binder {
  constructor(
    readonly session: Session,
    readonly scope?: Scope,
  ) {}

  /** The binder that sees the workspace's objects alone. */
  get unscoped(): Binder {
    return new Binder(this.session);
  }

  bind(syntax: Syntax): Expr {
    switch (syntax.kind) {
      case 'number':
        return numberLiteral(syntax);
      case 'text':
        return constant(TEXT, syntax.value);
      case 'name':
        return this.reference(syntax) ?? this.refuseUnknown(syntax);
      case 'call':
        return this.call(syntax);
      case 'tuple':
        throw new DmlError('a value in angle brackets must follow its dimension', { place: syntax });
      case 'operation': {
        const operands = bindOperands(this, syntax.operator, syntax.operands);
        if (syntax.operator === 'SWITCH') return firstMatch(this.session, operands[0], operands.slice(1), syntax);
        return operate(this.session, syntax.operator, operands, syntax);
      }
    }
  }

  as(syntax: Syntax, type: DataType): Expr {
    // Y and N are ordinary names, so they stand for yes and no only where a condition is wanted.
    const isInitial = syntax.kind === 'name' && /^[YN]$/.test(syntax.value);
    if (type === BOOLEAN && isInitial && !this.reference(syntax))
      return constant(BOOLEAN, Number(syntax.value === 'Y'));
    return type.dimension
      ? this.member(syntax, type.dimension)
      : convert(this.session, this.bind(syntax), type, syntax);
  }

  number(syntax: Syntax): Expr {
    return toNumber(this.bind(syntax), syntax);
  }

  decimal(syntax: Syntax): Expr {
    return toDecimal(this.bind(syntax), syntax);
  }

  text(syntax: Syntax): Expr {
    return this.as(syntax, TEXT);
  }

  boolean(syntax: Syntax): Expr {
    return this.as(syntax, BOOLEAN);
  }

  /** As `bind`, except that a word that names nothing else is taken as a value of the dimension, unquoted. */
  value(syntax: Syntax, dimension: Dimension): Expr {
    if (syntax.kind === 'tuple') return tupleValue(this, syntax, dimension);
    if (syntax.kind !== 'name') return this.bind(syntax);
    const found = this.reference(syntax);
    if (found || dimension.findLoosely(syntax.text) >= 0) return found ?? constant(TEXT, syntax.text);
    try {
      return this.refuseUnknown(syntax);
    } catch (error) {
      if (error instanceof DmlError) error.fix = dimension.noSuchValue(syntax.text).fix ?? error.fix;
      throw error;
    }
  }

  member(syntax: Syntax, dimension: Dimension): Expr {
    return convert(this.session, this.value(syntax, dimension), dimension.type, syntax);
  }

  /** The object that a name stands for, which must be of one of the kinds if any are given. */
  object<Found extends Named = Named>(name: Name, ...kinds: readonly string[]): Found {
    const object = this.session.catalog.meantBy(name) ?? this.refuseUnknown(name, kinds);
    if (kinds.length === 0 || kinds.includes(object.kind)) return object as Found;
    const wanted = withArticle(kinds.join(' or '));
    throw new DmlError(`${object.name} is ${withArticle(object.kind)}, not ${wanted}`, { place: name });
  }

  /** A surrogate stands for its dimension. */
  dimension(name: Name): Dimension {
    const object = this.session.catalog.meantBy(name);
    return object instanceof Surrogate ? object.dimension : this.object<Dimension>(name, 'dimension');
  }

  /** Reads `dimension value` pairs to the end of the cursor. */
  qualifiers(cursor: Cursor, qualified?: Qualified): Qualifier[] {
    return readQualifiers(this, cursor, qualified);
  }

  /** What a name alone means, if anything. */
  reference(name: Name): Expr | undefined {
    const { catalog, vocabulary } = this.session;
    if (name.value === 'NA') return constant(NA_TYPE, NA);
    const truth = truthOf(name.value);
    if (truth !== undefined) return constant(BOOLEAN, truth);
    const local = this.scope?.(name);
    if (local) return local;
    const object = catalog.meantBy(name);
    if (object) return this.read(object, name, new Cursor([], name));
    const option = vocabulary.options.get(name.value);
    if (option) return optionExpr(this.session, option);
    const known = vocabulary.functions.get(name.value);
    // Only a function whose signature shows that it needs no parentheses.
    return known && !known.signature.startsWith(`${known.name}(`)
      ? this.invoke(known, name, new Cursor([], name))
      : undefined;
  }

  /** With `kinds`, only an object of one of them is suggested. */
  refuseUnknown(name: Name, kinds: readonly string[] = []): never {
    const { catalog, vocabulary } = this.session;
    const candidates =
      kinds.length > 0
        ? catalog.objects.filter(({ kind }) => kinds.includes(kind))
        : [...catalog.objects, ...vocabulary.functions.values(), ...vocabulary.options.values()];
    const names = candidates.map((known) => known.name);
    const isFunction = vocabulary.functions.has(name.value);
    const unsupported = isFunction ? undefined : unsupportedError(name.value, ['function', 'option'], name);
    if (unsupported) throw unsupported;
    const [, workspace, own = name.value] = /^(.+)!(.*)/.exec(name.value) ?? [];
    const fix = isFunction
      ? `The function is written ${vocabulary.functions.get(name.value)?.signature}.`
      : workspace && !catalog.workspace(workspace)
        ? `No workspace named ${workspace} is attached.`
        : didYouMean(own, names);
    throw new DmlError(`${name.value} is not defined`, { place: name, fix, errorName: 'UNDEFINED' });
  }

  protected functionNamed({ value }: Name): DmlFunction | undefined {
    const { catalog, vocabulary } = this.session;
    return (
      vocabulary.functions.get(value) ?? (catalog.find(value) ? undefined : shortenedTo(value, vocabulary.functions))
    );
  }

  /** An object's name with what follows it in parentheses: qualifiers, unless its kind's reader takes them. */
  private read(object: Named, name: Name, cursor: Cursor): Expr {
    const reader = this.session.vocabulary.readers[object.kind];
    const own =
      object instanceof Variable
        ? variableExpr(object)
        : object instanceof Dimension
          ? dimensionExpr(object)
          : undefined;
    const expr = reader?.(object, new Arguments(this, cursor, name)) ?? own;
    if (!expr) throw new DmlError(`${object.name} is ${withArticle(object.kind)}, and has no value`, { place: name });
    return this.qualified(object instanceof Variable ? withNaTrigger(this.session, object, expr) : expr, name, cursor);
  }

  private qualified(expr: Expr, name: Name, cursor: Cursor): Expr {
    return cursor.done
      ? expr
      : qualify(expr, this.qualifiers(cursor, { name: name.value, dimensions: expr.dimensions }));
  }

  private call({ name, args }: Call): Expr {
    const { catalog, vocabulary } = this.session;
    const cursor = Cursor.inside(args);
    const local = this.scope?.(name);
    const object = local ? undefined : catalog.meantBy(name);
    const known = local ? vocabulary.functions.get(name.value) : this.functionNamed(name);
    // A user's `total` and the function TOTAL can live together: a qualifier starts with a dimension and goes on.
    const [first, second] = args.items;
    const qualifies = first?.kind === 'name' && second !== undefined && catalog.meantBy(first) instanceof Dimension;
    if (known && !(object && (qualifies || vocabulary.invokers[object.kind]))) return this.invoke(known, name, cursor);
    if (local) return this.qualified(local, name, cursor);
    return this.read(object ?? this.refuseUnknown(name), name, cursor);
  }

  private invoke(known: DmlFunction, name: Name, cursor: Cursor): Expr {
    try {
      const expr = known.bind(new Arguments(this, cursor, name));
      cursor.end();
      return withinTextLimits(expr);
    } catch (error) {
      if (error instanceof DmlError) {
        error.place ??= name;
        if (error.message.startsWith('expected')) error.fix ??= `It is written ${known.signature}`;
      }
      throw error;
    }
  }
}

/** A literal is exact where its digits fit a double, so that it rounds as it reads. */
function numberLiteral(literal: Literal): Expr {
  const [, whole, point, fraction] = /^(\d*)(\.?)(\d*)$/.exec(literal.value) ?? [];
  const places = fraction?.replace(/(?<!0)0+$/, '') ?? '';
  const units = Number(`0${whole}${places}`);
  if (Number.isSafeInteger(units) && places.length <= MAX_PRODUCT_SCALE) {
    return constant(
      point ? looseType(places.length) : units > (INTEGER.limit as number) ? LONGINTEGER : INTEGER,
      units,
    );
  }
  const value = Number(literal.value);
  if (!Number.isFinite(value))
    throw new DmlError(`${literal.value} is too large for any number type`, { place: literal });
  return constant(DECIMAL, value);
}
