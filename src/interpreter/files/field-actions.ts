// Binds the actions of FILEREAD and FILEVIEW.

import { Composite } from '../../cube/composite.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { Dimension } from '../../cube/dimension.ts';
import { IntegerDimension } from '../../cube/dimension-kinds.ts';
import type { Members } from '../../cube/members.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { type Cell, type DataType, isNA, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Syntax } from '../../language/syntax.ts';
import { misplacedPeriod } from '../commands/time-dimensions.ts';
import { Binder } from '../expression/binder.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { periodNumber } from '../expression/dates.ts';
import { display } from '../expression/display.ts';
import { contains, derived, type Expr } from '../expression/expr.ts';
import { storeFailure } from '../failure.ts';
import { matcher } from '../programs/headers.ts';
import { narrowTo } from '../programs/loops.ts';
import type { Session } from '../session.ts';
import type { Attributes, FieldAction, FieldParser } from './field-syntax.ts';
import { fieldExpr, type RecordView, wholeSetting } from './field-values.ts';
import { Placements } from './placements.ts';

type Step = () => void;
type Of<Kind> = Extract<FieldAction, { kind: Kind }>;

function mayDependOnOrder({ type, dimensions, parts, variable, pure, volatile }: Expr): boolean {
  return Boolean(volatile || type.dimension || (dimensions.length > 0 && !variable && !(pure && parts.length > 0)));
}

export class FieldPlan {
  /** The dimensions whose status the actions move. */
  readonly moved = new Set<Dimension>();
  /** Those to which they may add values. */
  readonly extended = new Set<Dimension>();
  /** Whether a record says which cells it is for, so that a blank one is for none. */
  hasKeys = false;
  /** Goes up with each statement, so that an ACROSS chooses its values once. */
  runs = 0;
  readonly run: Step;
  private readonly session: Session;
  private readonly placements = new Map<Members, Placements>();
  /** Whether an action could tell where a new value stands, so that it must move there at once. */
  private seesOrder = false;

  constructor(
    private readonly binder: Binder,
    private readonly parser: FieldParser,
    private readonly view: RecordView,
  ) {
    this.session = binder.session;
    this.run = this.sequence(parser.actions, {});
  }

  /** Moves the values that were appended to their places. */
  settle(): void {
    for (const placements of this.placements.values()) placements.settle();
  }

  private watched(expr: Expr): Expr {
    this.seesOrder ||= contains(expr, mayDependOnOrder);
    return expr;
  }

  private sequence(actions: readonly FieldAction[], inherited: Attributes): Step {
    const steps = actions.map((action) => this.step(action, inherited));
    return () => {
      for (let index = 0; index < steps.length; index++) steps[index]();
    };
  }

  private step(action: FieldAction, inherited: Attributes): Step {
    const attributes = { ...inherited, ...action.attributes };
    if (action.kind === 'store') return this.assignment(action, attributes);
    // A position says where the first field is. All else holds for each, as SPACE does before a group.
    const isGroup = action.kind === 'group' || action.kind === 'tuple';
    const [start, space] = [attributes.start, isGroup ? undefined : attributes.space].map((syntax) =>
      wholeSetting(this.binder, syntax),
    );
    const passed = { ...attributes, start: undefined, space: isGroup ? attributes.space : inherited.space };
    const body = this.compound(action, passed);
    return () => {
      this.view.seek(start(), space());
      body();
    };
  }

  private compound(action: Exclude<FieldAction, Of<'store'>>, attributes: Attributes): Step {
    const optional = (branch: FieldAction | undefined): Step => (branch ? this.step(branch, attributes) : () => {});
    switch (action.kind) {
      case 'group':
        return this.sequence(action.actions, attributes);
      case 'tuple':
        return this.tuple(action, attributes);
      case 'across':
        return this.across(action, attributes);
      case 'if': {
        const condition = this.watched(this.withValue(attributes, TEXT).boolean(action.condition));
        const branches = [optional(action.no), optional(action.yes)];
        return () => branches[condition.read() as number]?.();
      }
      case 'select': {
        const binder = this.withValue(attributes, TEXT);
        const control = this.watched(binder.bind(action.control));
        let held: Cell = NA;
        const left = derived(control.type, [], () => held);
        const tests = action.cases.map(([value]) => matcher(this.session, left, this.watched(binder.bind(value))));
        const branches = [optional(action.otherwise), ...action.cases.map(([, branch]) => optional(branch))];
        return () => {
          held = control.read();
          branches[tests.findIndex((test) => test.read() === 1) + 1]();
        };
      }
    }
  }

  /** A binder in which VALUE reads a field. */
  private withValue(attributes: Attributes, type: DataType): Binder {
    const { binder, parser, view } = this;
    return new Binder(this.session, (name) => {
      if (name.value !== 'VALUE') return binder.scope?.(name);
      return fieldExpr(binder, view, { ...attributes, ...parser.valueAttributes.get(name.offset) }, type);
    });
  }

  private source({ source }: Of<'store'>, attributes: Attributes, type: DataType): Expr {
    return source
      ? this.watched(this.withValue(attributes, type).bind(source))
      : fieldExpr(this.binder, this.view, attributes, type);
  }

  private keyed(target: Syntax): Dimension | Surrogate | undefined {
    if (target.kind !== 'name' || this.binder.scope?.(target)) return undefined;
    const object = this.session.catalog.find(target.value);
    return object instanceof Dimension || object instanceof Surrogate ? object : undefined;
  }

  private assignment(action: Of<'store'>, attributes: Attributes): Step {
    const keyed = this.keyed(action.target);
    if (keyed instanceof Dimension) {
      return this.standing(keyed, this.slotOf(keyed, this.source(action, attributes, keyed.type), attributes));
    }
    if (keyed && attributes.handling !== 'ASSIGN') {
      if (attributes.handling === 'APPEND') throw new DmlError('a surrogate takes ASSIGN', { place: action.target });
      const source = this.source(action, attributes, keyed.type.kind === 'text' ? keyed.naming.type : keyed.type);
      return this.standing(keyed.dimension, this.slotOf(keyed.naming, source, attributes));
    }
    const { target, type, parts } = this.withValue({}, TEXT).bind(action.target);
    for (const part of parts) this.watched(part);
    if (!target) throw new DmlError('this cannot be assigned to', { place: action.target });
    const source = this.source(action, attributes, target.adopt ? TEXT : type);
    const { dimension } = type;
    const read = dimension
      ? this.slotOf(dimension, source, attributes, true)
      : convert(this.session, source, target.adopt ? source.type : type, action.source).read;
    return () => {
      try {
        const value = read();
        target.adopt?.(source.type);
        target.store(value);
      } catch (error) {
        throw storeFailure(error, target.name, type);
      }
    };
  }

  private standing(dimension: Dimension, slotOf: () => number): Step {
    const { view } = this;
    this.moved.add(dimension);
    this.hasKeys = true;
    return () => {
      const slot = slotOf();
      if (isNA(slot)) {
        view.dimension = dimension.name;
        view.refuse('DIMENSION', `the value of ${dimension.name} is blank`);
      }
      narrowTo(dimension, slot);
    };
  }

  /** What gives the slot that a source names, or NA. With APPEND it adds the value if it is new. */
  private slotOf(dimension: Dimension, source: Expr, attributes: Attributes, isOptional = false): () => number {
    const { session, view } = this;
    let cell: Cell = NA;
    const held = derived(source.type, [], () => cell);
    const match = convert(session, held, dimension.type);
    if (source.type.kind === 'number' && dimension.keyType.kind !== 'number') this.seesOrder = true;
    const add = attributes.handling === 'APPEND' ? this.adder(dimension, held, attributes) : undefined;
    return () => {
      cell = source.read();
      if (isNA(cell) || (isOptional && cell === 'NA' && dimension.find(cell) < 0)) return NA;
      add?.();
      try {
        return match.read() as number;
      } catch (error) {
        [view.trouble, view.dimension, view.value] = ['DIMENSION', dimension.name, display(session, cell, source.type)];
        throw error;
      }
    };
  }

  private adder(dimension: Dimension, value: Expr, attributes: Attributes): Step {
    const { place } = attributes;
    this.extended.add(dimension);
    if (dimension instanceof TimeDimension && value.type.kind !== 'number') {
      if (place?.value) throw misplacedPeriod(place.word, dimension);
      const period = periodNumber(this.session, value, dimension);
      return () => {
        const number = period.read() as number;
        if (dimension.slotOfPeriod(number) < 0) dimension.extend(number, number);
      };
    }
    if (dimension instanceof IntegerDimension) {
      if (place && place.word !== 'LAST') {
        throw new DmlError(`${place.word} does not apply to ${dimension.name}, whose field gives the position`);
      }
      const count = toDecimal(value);
      return () => {
        const missing = Math.trunc(count.read() as number) - dimension.size;
        if (missing > 0) dimension.grow(missing);
      };
    }
    const isNumber = value.type.kind === 'number';
    if (isNumber && dimension.keyType.kind !== 'number') {
      throw new DmlError(`APPEND needs the names of new values of ${dimension.name}, not positions`);
    }
    const text = isNumber ? toDecimal(value) : convert(this.session, value, TEXT);
    const append = this.appender(dimension, attributes);
    return () => {
      const key = dimension.keyFor(String(text.read()));
      if (dimension.members.slotOf(key) < 0) append(key);
    };
  }

  private appender(dimension: Dimension, { place }: Attributes): (key: Cell) => void {
    const { members } = dimension;
    const placements = this.placements.get(members) ?? new Placements(members);
    this.placements.set(members, placements);
    const named = place?.value && this.watched(this.binder.value(place.value, dimension));
    const neighbour = named && convert(this.session, named, dimension.type, place?.value);
    if (named && named.type.kind !== 'text') this.seesOrder = true;
    const isAfter = place?.word === 'FIRST' || place?.word === 'AFTER';
    return (key) => {
      const slot = neighbour?.read() as number | undefined;
      if (Number.isNaN(slot))
        throw new DmlError(`the value after ${place?.word} cannot be NA`, { place: place?.value });
      placements.add(key, isAfter, slot);
      if (this.seesOrder) placements.settle();
    };
  }

  /** `conjoint = <bases>`. A base with no attribute of its own that has been read already keeps its value. */
  private tuple({ axis: axisOf, bases }: Of<'tuple'>, attributes: Attributes): Step {
    const axis = axisOf(this.binder);
    const named = bases.map((base) => (base.kind === 'store' ? this.keyed(base.target) : undefined));
    if (
      !(axis instanceof Conjoint || axis instanceof Composite) ||
      named.length !== axis.bases.length ||
      !axis.bases.every((base) => named.includes(base))
    ) {
      throw new DmlError('angle brackets after = list the bases of a conjoint or a composite, each once');
    }
    const isRead = (base: FieldAction, index: number): boolean =>
      Object.keys(base.attributes).length === 0 && this.moved.has(named[index] as Dimension);
    const readBases = this.sequence(
      bases.filter((base, index) => !isRead(base, index)),
      { ...attributes, place: undefined },
    );
    const appends = attributes.handling === 'APPEND';
    const refuse = (): never => {
      const value = `<${axis.bases.map((base) => base.label(base.current)).join(', ')}>`;
      [this.view.dimension, this.view.value] = [axis.name, value];
      return this.view.refuse('DIMENSION', `${value} is not a value of ${axis.name || 'the composite'}`);
    };
    if (axis instanceof Composite) {
      return () => {
        readBases();
        if (appends) axis.add(axis.currentSlots());
        else if (axis.current < 0) refuse();
      };
    }
    if (appends) this.extended.add(axis);
    const append = this.appender(axis, attributes);
    return this.standing(axis, () => {
      readBases();
      const slots = axis.bases.map(({ current }) => current);
      if (axis.slotOf(slots) < 0) (appends ? append : refuse)(slots.join());
      return axis.slotOf(slots);
    });
  }

  private across({ dimension: name, selection, action }: Of<'across'>, attributes: Attributes): Step {
    const dimension = this.binder.dimension(name);
    const body = this.step(action, attributes);
    let chosen: { readonly run: number; readonly slots: Int32Array } | undefined;
    this.moved.add(dimension);
    return () => {
      this.placements.get(dimension.members)?.settle();
      const { limited, members } = dimension;
      if (selection && chosen?.run !== this.runs) {
        chosen = { run: this.runs, slots: selection(this.binder, dimension, members.order) };
      }
      const slots = chosen?.slots ?? dimension.status;
      for (let index = 0; index < slots.length; index++) {
        narrowTo(dimension, slots[index]);
        body();
      }
      dimension.narrow(limited);
    };
  }
}
