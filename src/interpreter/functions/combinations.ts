// What conjoints, concats, composites and surrogates give in expressions.
import { Composite } from '../../cube/composite.ts';
import { Concat, leafOf, leavesOf } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { NumberDimension } from '../../cube/dimension-kinds.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { partsOf, slotOfPart } from '../../cube/tuple-text.ts';
import { BOOLEAN, DECIMAL, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { parseUsedAxis } from '../commands/dimension-list.ts';
import type { Arguments } from '../expression/arguments.ts';
import { compute, derived, type Expr } from '../expression/expr.ts';
import { dimensionExpr } from '../expression/references.ts';
import { surrogateExpr } from '../expression/surrogates.ts';
import { baseValue, compositeExpr, soughtParts, soughtSlot } from '../expression/tuples.ts';
import type { DmlFunction, Family } from '../records.ts';

function concatArgument(args: Arguments): [Concat, Expr] {
  const { place } = args.cursor;
  const value = args.any();
  if (value.type.dimension instanceof Concat) return [value.type.dimension, value];
  throw new DmlError('expected a concat dimension', { place });
}

/** A composite's name or SPARSE list, if one comes next. */
function acceptComposite({ cursor, binder, session }: Arguments): Composite | undefined {
  const item = cursor.peek();
  if (item?.kind !== 'name') return undefined;
  if (item.value === 'SPARSE' && cursor.peek(1)?.kind === 'angles') return parseUsedAxis(cursor)(binder) as Composite;
  return session.catalog.meantBy(item) instanceof Composite ? binder.object<Composite>(cursor.name()) : undefined;
}

const BASEDIM: DmlFunction = {
  name: 'BASEDIM',
  signature: 'BASEDIM(concat [LEAF])',
  help: 'The name of the base dimension that a value of a concat comes from. LEAF looks through bases that are concats themselves.',
  example: "LIMIT place TO BASEDIM(place) EQ 'TOWN'",
  bind(args) {
    const [concat, value] = concatArgument(args);
    const leaf = args.cursor.accept('LEAF');
    return compute(TEXT, [value], (slot: number) => (leaf ? leafOf(concat, slot)[0] : concat.baseOf(slot)).name);
  },
};

const BASEVAL: DmlFunction = {
  name: 'BASEVAL',
  signature: 'BASEVAL(concat)',
  help: 'A value of a concat as its own dimension has it: a number if all the bases hold numbers, and otherwise text.',
  example: 'REPORT BASEVAL(place)',
  bind(args) {
    const [concat, value] = concatArgument(args);
    const numeric = leavesOf(concat).every(({ origin }) => origin instanceof NumberDimension);
    return compute(numeric ? DECIMAL : TEXT, [value], (slot: number) => {
      const [leaf, inLeaf] = leafOf(concat, slot);
      return numeric ? leaf.numberOf(inLeaf) : leaf.label(inLeaf);
    });
  },
};

const KEY: DmlFunction = {
  name: 'KEY',
  signature: 'KEY(conjoint-or-composite base)',
  help: 'The value of one base dimension in a combination.',
  example: 'REPORT KEY(range store)',
  bind(args) {
    const { place } = args.cursor;
    const composite = acceptComposite(args);
    const value = composite ? undefined : args.any();
    const owner = composite ?? value?.type.dimension;
    if (!(owner instanceof Composite || owner instanceof Conjoint)) {
      throw new DmlError('expected a composite or a value of a conjoint', { place });
    }
    const base = args.dimension();
    if (!owner.bases.includes(base))
      throw new DmlError(`${base.name} is not a base of ${owner.name || 'this composite'}`);
    if (owner instanceof Conjoint) return baseValue(owner, base, value);
    const key = derived(base.type, owner.bases.map(dimensionExpr), () => (owner.current < 0 ? NA : base.current));
    return { ...key, support: owner };
  },
};

/** The index of the tuple that the next argument names, or -1. */
function soughtTuple(args: Arguments, composite: Composite): Expr {
  const { bases } = composite;
  const syntax = args.cursor.expression();
  const find = (...slots: number[]): number => composite.find(Int32Array.from(slots));
  if (syntax.kind === 'tuple') return compute(DECIMAL, soughtParts(args.binder, composite, syntax), find);
  return compute(DECIMAL, [args.binder.text(syntax)], (text: string) => {
    const parts = partsOf(text, bases.length);
    return parts ? find(...parts.map((part, base) => slotOfPart(bases[base], part, false))) : -1;
  });
}

const ISVALUE: DmlFunction = {
  name: 'ISVALUE',
  signature: 'ISVALUE(dimension-or-composite value)',
  help: 'Whether the value exists, in status or not. A text must match in letter case, and NA is no value.',
  example: "SHOW ISVALUE(store 'York')",
  bind(args) {
    const { binder, cursor } = args;
    const composite = acceptComposite(args);
    let slot: Expr;
    if (composite) slot = soughtTuple(args, composite);
    else {
      const name = cursor.name('a dimension');
      const named = args.session.catalog.meantBy(name);
      slot = soughtSlot(
        binder,
        cursor.expression(),
        named instanceof Surrogate ? named.naming : binder.dimension(name),
      );
    }
    return derived(BOOLEAN, [slot], () => Number((slot.read() as number) >= 0));
  },
};

export const combinationFunctions: Family = {
  title: 'Dimension values',
  functions: [BASEDIM, BASEVAL, KEY, ISVALUE],
  readers: {
    composite: (composite) => compositeExpr(composite as Composite),
    surrogate: (surrogate) => surrogateExpr(surrogate as Surrogate),
  },
};
