import type { Composite } from '../../cube/composite.ts';
import { Dimension } from '../../cube/dimension.ts';
import { type DataType, isNA, NA, TEXT } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Call, Name, Syntax } from '../../language/syntax.ts';
import { headOf } from '../../language/syntax.ts';
import { Binder } from '../expression/binder.ts';
import { convert } from '../expression/convert.ts';
import { constant, type Expr, forEachPart } from '../expression/expr.ts';
import { sought } from '../expression/qualifiers.ts';
import { qualify, variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { type Line, type Move, moved, type Operand, qualifierMove, type Reference, readingsOf } from './references.ts';

/** What the equations of one model share. */
export interface LineSpace {
  /** Those of the DIMENSION statements, in their order. */
  readonly dimensions: readonly Dimension[];
  /** What names the values of each: the dimension itself, or a surrogate of it. */
  readonly namings: readonly (readonly [naming: Dimension, dimension: Dimension])[];
  readonly solution: Variable;
  /** Where the solution variable can hold data, whatever the line. */
  readonly support: Composite | undefined;
}

/** What has been bound so far inside one call or operation. */
interface Frame {
  readonly operands: Operand[];
  readonly dimensions: Dimension[];
  readonly qualifiers: Move[];
  /** An operand is compared with a text, so a line's name is just its name here. */
  namesOnly?: boolean;
  /** Set if that holds for the matches of a DECODE or a SWITCH: every other operand, short of this last one. */
  namesUpTo?: unknown;
}

const COMPARISONS = ['EQ', 'NE', 'LT', 'LE', 'GT', 'GE', 'IN', 'LIKE'];
const SUGGESTED_LINES = 5000;

function newFrame(): Frame {
  return { operands: [], dimensions: [], qualifiers: [] };
}

/** Binds one equation: a name is a line first and an object second. It notes every reference as it goes. */
export class EquationBinder extends Binder {
  references: Reference[] = [];
  private frame = newFrame();
  /** The one dimension whose values this equation names. */
  private lineDimension: Dimension | undefined;

  constructor(
    session: Session,
    private readonly lines: LineSpace,
  ) {
    super(session);
  }

  override bind(syntax: Syntax): Expr {
    const outer = this.frame;
    const inner = newFrame();
    this.frame = inner;
    const isMatch = outer.namesUpTo && outer.namesUpTo !== syntax && outer.operands.length % 2 === 1;
    const expr = this.bindIn(syntax, outer.namesOnly || Boolean(isMatch && syntax.kind === 'text'));
    this.frame = outer;
    outer.operands.push({ syntax, expr });
    return expr;
  }

  override as(syntax: Syntax, type: DataType): Expr {
    const isPlainText = syntax.kind === 'text' && type.kind !== 'number' && !type.dimension;
    return isPlainText ? convert(this.session, super.bind(syntax), type, syntax) : super.as(syntax, type);
  }

  override value(syntax: Syntax, dimension: Dimension): Expr {
    if (syntax.kind === 'text') return super.bind(syntax);
    if (syntax.kind === 'tuple') return super.value(syntax, dimension);
    if (syntax.kind !== 'name') return this.bind(syntax);
    const isValue = dimension.findLoosely(syntax.text) >= 0;
    const isObject = !this.lines.dimensions.includes(dimension) && this.session.catalog.meantBy(syntax);
    return isValue && !isObject ? constant(TEXT, syntax.text) : this.bind(syntax);
  }

  override member(syntax: Syntax, dimension: Dimension): Expr {
    const value = this.value(syntax, dimension);
    const member = convert(this.session, value, dimension.type, syntax);
    const isItself = syntax.kind === 'name' && value.type === dimension.type && syntax.value === dimension.name;
    const slot = value.constant ? (sought(this.session, member).read() as number) : NA;
    const [, real = dimension] = this.lines.namings.find(([naming]) => naming === dimension) ?? [];
    if (!isItself) this.frame.qualifiers.push(qualifierMove(real, syntax, isNA(slot) ? undefined : slot));
    return member;
  }

  override dimension(name: Name): Dimension {
    const dimension = super.dimension(name);
    this.frame.dimensions.push(dimension);
    return dimension;
  }

  override refuseUnknown(name: Name, kinds?: readonly string[]): never {
    const { dimensions } = this.lines;
    if (dimensions.length === 0 || this.session.vocabulary.functions.has(name.value))
      return super.refuseUnknown(name, kinds);
    const lines = dimensions.flatMap((dimension) => {
      return Array.from(dimension.members.order.subarray(0, SUGGESTED_LINES), (slot) => dimension.label(slot));
    });
    const names = dimensions.map((dimension) => dimension.name).join(' or ');
    throw new DmlError(`${name.value} is not a value of ${names}, and is not defined`, {
      place: name,
      fix: didYouMean(name.value, [...lines, ...this.session.catalog.objects.map((object) => object.name)]),
      errorName: 'UNDEFINED',
    });
  }

  private bindIn(syntax: Syntax, namesOnly: boolean | undefined): Expr {
    if (syntax.kind === 'call') return this.bindCall(syntax);
    if (syntax.kind === 'operation' && COMPARISONS.includes(syntax.operator)) {
      this.frame.namesOnly = syntax.operands.some((operand) => this.holdsNames(operand));
    }
    if (syntax.kind === 'operation' && syntax.operator === 'SWITCH')
      this.frame.namesUpTo = this.holdsNames(syntax.operands[0]) && syntax.operands.at(-1);
    const written = syntax.kind === 'name' ? syntax.text : syntax.kind === 'text' ? syntax.value : undefined;
    const line =
      written === undefined || (syntax.kind === 'name' && syntax.value === 'NA') ? undefined : this.findLine(written);
    if (line && !namesOnly) return this.readLine(line, syntax);
    if (line && !(syntax.kind === 'name' && this.holdsNames(syntax))) return constant(TEXT, written as string);
    const expr = super.bind(syntax);
    if (syntax.kind === 'name') this.noteObject(syntax, expr);
    return expr;
  }

  private bindCall(syntax: Call): Expr {
    const { name, args } = syntax;
    const { catalog } = this.session;
    const [first, second] = args.items;
    const owner = this.lines.dimensions.find((dimension) => dimension === catalog.meantBy(name));
    if (owner && first?.kind === 'text' && !second) {
      const slot = owner.findLoosely(first.value);
      if (slot < 0) throw Object.assign(owner.noSuchValue(first.value), { place: first });
      return this.readLine({ dimension: owner, slot }, syntax);
    }
    const { frame } = this;
    const mark = this.references.length;
    const qualifies = first?.kind === 'name' && second !== undefined && catalog.meantBy(first) instanceof Dimension;
    const line = qualifies ? this.findLine(name.text) : undefined;
    if (line) {
      const inner = this.readLine(line, syntax);
      const expr = qualify(inner, this.qualifiers(Cursor.inside(args), { ...inner, name: name.value }));
      this.references[mark] = moved(this.references[mark], frame.qualifiers);
      return expr;
    }
    const decodesNames = name.value === 'DECODE' && first?.kind === 'name' && this.holdsNames(first as Name);
    frame.namesUpTo = decodesNames && args.items.at(-1);
    const expr = super.bind(syntax);
    const known = catalog.meantBy(name) && qualifies ? undefined : this.functionNamed(name);
    if (!known) this.noteObject(name, expr, frame.qualifiers);
    else {
      const trace = { ...frame, name: known.name, items: args.items };
      const readings = known.name === 'QUAL' ? [frame.qualifiers] : readingsOf(trace, expr);
      const inside = this.references.splice(mark);
      for (const moves of readings) for (const reference of inside) this.references.push(moved(reference, moves));
    }
    return expr;
  }

  /** Whether this is a dimension, or a variable of texts, dates or dimension values. */
  private holdsNames(syntax: Syntax): boolean {
    const name = headOf(syntax);
    const object = name ? this.session.catalog.meantBy(name) : undefined;
    const kind = (object as Partial<Variable> | undefined)?.type?.kind;
    const isLine = syntax.kind === 'call' && object instanceof Dimension;
    return !isLine && (kind === 'member' || kind === 'text' || kind === 'date');
  }

  private noteObject(name: Name, expr: Expr, moves: readonly Move[] = []): void {
    const object = this.session.catalog.meantBy(name);
    if (object?.kind === 'variable' || object?.kind === 'relation') {
      this.references.push(moved({ variable: object as Variable, moves: [] }, moves));
    } else if (object?.kind === 'formula') {
      forEachPart(expr, ({ variable }) => {
        if (variable) this.references.push({ variable, moves: [], hidden: true });
      });
    }
  }

  private findLine(text: string): Line | undefined {
    const { namings } = this.lines;
    for (const [naming, dimension] of [...namings.filter(([, own]) => own === this.lineDimension), ...namings]) {
      const slot = naming.findLoosely(text);
      if (slot >= 0) return { dimension, slot };
    }
    return undefined;
  }

  private readLine(line: Line, place: Syntax): Expr {
    const { solution, support } = this.lines;
    const { dimension, slot } = line;
    this.lineDimension ??= dimension;
    if (dimension !== this.lineDimension) {
      throw new DmlError(`an equation cannot name values of both ${this.lineDimension.name} and ${dimension.name}`, {
        place,
        fix: `Qualify one by the other, as in line(${dimension.name} '${dimension.label(slot)}').`,
      });
    }
    if (!solution.dimensions.includes(dimension)) {
      throw new DmlError(
        `${solution.name} is not dimensioned by ${dimension.name}, so it cannot be the solution variable`,
        { place },
      );
    }
    this.references.push({ variable: solution, line, moves: [] });
    return { ...qualify(variableExpr(solution), [[dimension, constant(dimension.type, slot)]]), support };
  }
}
