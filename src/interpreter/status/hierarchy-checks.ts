import { imbalance, inconsistency, secondPath, shapeOf } from '../../cube/hierarchy-shape.ts';
import { rankIn } from '../../cube/slot-lists.ts';
import { BOOLEAN, type Cell, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import { readStatements } from '../../language/reader.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { Definition } from '../../workspace/definition.ts';
import { nameFrom } from '../aggmaps/specification.ts';
import type { Binder } from '../expression/binder.ts';
import { derived } from '../expression/expr.ts';
import type { Command, DmlFunction, Family } from '../records.ts';
import { Hierarchies, parseClauses, spelledOut } from './hierarchy-scope.ts';
import { remembered } from './remembered.ts';
import { parseList, type ValueList } from './value-list.ts';

const CHECKS = ['MULTIPATH', 'CONSISTENT', 'BALANCED'] as const;

/** A relation, or each one that an aggmap names. */
function relationsOf(binder: Binder, reference: Syntax): Syntax[] {
  const map = reference.kind === 'name' && binder.session.catalog.meantBy(reference);
  if (!(map instanceof Definition) || map.kind !== 'aggmap') return [reference];
  const statements = map.body ? [...readStatements(map.body)] : [];
  return statements.flatMap(({ tokens: [word, name] }) => (word.value === 'RELATION' && name ? [name as Name] : []));
}

/** Returns what throws at the first flaw. */
function parseCheck(cursor: Cursor): (binder: Binder) => void {
  const subject = parseList(cursor);
  const status = cursor.accept('STATUS', 'NOSTATUS');
  const valueset = status || cursor.done || cursor.at(...CHECKS) ? undefined : parseList(cursor);
  const checks = new Set<string>();
  let levels: Syntax | undefined;
  for (const word of cursor.acceptEach(...CHECKS)) {
    checks.add(word);
    if (word === 'BALANCED') levels = parseList(cursor);
  }
  return (binder) => {
    for (const reference of relationsOf(binder, spelledOut(binder, subject))) {
      const { dimension } = new Hierarchies(binder, reference, {});
      const INHIERARCHY = status === 'STATUS' ? nameFrom(dimension.name, subject) : valueset;
      const all = new Hierarchies(binder, reference, { INHIERARCHY, USING: levels });
      const refuse = (flaw: string | undefined): void => {
        if (flaw) throw new DmlError(`in ${all.relation.name}, ${flaw}`, { errorName: 'BADHIERARCHY' });
      };
      const hierarchies = all.each(({ hierarchy }) => {
        if (levels) refuse(imbalance(hierarchy, all.levels()));
        return hierarchy;
      });
      if (checks.has('MULTIPATH')) refuse(secondPath(hierarchies));
      if (checks.has('CONSISTENT')) refuse(inconsistency(hierarchies));
    }
  };
}

const CHECK_ARGUMENTS = 'relation | aggmap [STATUS | NOSTATUS | valueset] [MULTIPATH] [CONSISTENT] [BALANCED levels]';

const HIERCHECK: Command = {
  name: 'HIERCHECK',
  signature: `HIERCHECK ${CHECK_ARGUMENTS}`,
  help: 'Fails if a hierarchy in status has a cycle. MULTIPATH also refuses a value that reaches an ancestor by two paths, CONSISTENT a parent whose children differ between hierarchies, and BALANCED levels that do not match depths.',
  example: 'HIERCHECK store.parent',
  lacks: 'the HIERCHK options; the error names the values',
  parse(cursor) {
    const check = parseCheck(cursor);
    return ({ binder }) => check(binder);
  },
};

const PASSES_CHECK: DmlFunction = {
  name: 'HIERCHECK',
  signature: `HIERCHECK(${CHECK_ARGUMENTS})`,
  help: 'Whether the HIERCHECK command would find no flaw.',
  bind({ binder, cursor, session }) {
    const check = parseCheck(cursor);
    const passes = (): Cell => {
      try {
        check(binder);
        return 1;
      } catch (error) {
        if (error instanceof DmlError && error.errorName === 'BADHIERARCHY') return 0;
        throw error;
      }
    };
    return derived(BOOLEAN, [], remembered(session, { dimensions: [], parts: [] }, passes));
  },
};

const HIERSHAPE: DmlFunction = {
  name: 'HIERSHAPE',
  signature:
    'HIERSHAPE(relation LEVEL | RAGGED | SKIPLEVEL | REGULAR USING levels [INHIERARCHY valueset] LEVELORDER valueset)',
  help: "Whether a hierarchy has a shape. LEVEL: each value is on a level below its parent's. RAGGED: leaves are on different levels. SKIPLEVEL: some value is more than one level below its parent. REGULAR: it is LEVEL and neither of the others. LEVELORDER lists the levels from the top.",
  bind({ binder, cursor, session }) {
    const reference = parseList(cursor);
    const shape = cursor.expect('LEVEL', 'RAGGED', 'SKIPLEVEL', 'REGULAR');
    const clauses = parseClauses(cursor, 'USING', 'INHIERARCHY', 'LEVELORDER');
    if (!clauses.USING || !clauses.LEVELORDER) cursor.fail(clauses.USING ? 'LEVELORDER' : 'USING');
    const all = new Hierarchies(
      binder,
      reference.kind === 'text' ? spelledOut(binder, reference) : reference,
      clauses,
      true,
    );
    const order = all.levelOrder as ValueList;
    const test = (): Cell =>
      all.each(({ hierarchy, slots }) => {
        const [levels, listed] = [all.levels(), order.slots()];
        const takesPart = (slot: number): boolean =>
          levels[slot] >= 0 || hierarchy.parents[slot] >= 0 || !hierarchy.isLeaf(slot);
        const rankOf = (slot: number): number => rankIn(order.dimension, listed, levels[slot]);
        return Number(shapeOf(hierarchy, clauses.INHIERARCHY ? slots : slots.filter(takesPart), rankOf)[shape]);
      })[0] ?? NA;
    return { type: BOOLEAN, ...all.inputs, read: remembered(session, all.inputs, test) };
  },
};

export const hierarchyChecks: Family = {
  title: 'Hierarchies',
  commands: [HIERCHECK],
  functions: [PASSES_CHECK, HIERSHAPE],
};
