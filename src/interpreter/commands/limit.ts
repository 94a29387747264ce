import { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { LIMIT_SORTREL, LIMITSTRICT, OKNULLSTATUS } from '../options/status.ts';
import { jumpTo } from '../programs/frames.ts';
import { Loops } from '../programs/loops.ts';
import type { Action, Command, Family } from '../records.ts';
import { LSIZE } from '../report/options.ts';
import { bound, type Session } from '../session.ts';
import { parseBaseDimensions } from '../status/base-dimensions.ts';
import { bindLimit, parseLimit } from '../status/limiting.ts';
import { bindSort, parseSort } from '../status/sorting.ts';
import { summarize } from '../status/summary-line.ts';
import { bindList, fixedList, parseList, statusList, type ValueList } from '../status/value-list.ts';
import { attachedWorkspace } from './names.ts';

/** What changes a list, which must be a status or a valueset. */
function changer(session: Session, list: ValueList, place: Syntax | undefined): NonNullable<ValueList['change']> {
  const { change, holder } = list;
  if (!change) throw new DmlError('only a dimension or a valueset can be changed', { place });
  if (!(holder instanceof Dimension)) return change;
  const loops = session.state(Loops);
  return (choose) => {
    loops.checkLimit(holder);
    change(choose);
  };
}

function refuseEmpty(session: Session, { dimension, holder }: ValueList, slots: Int32Array): void {
  if (slots.length > 0 || holder !== dimension || dimension.size === 0 || session.option(OKNULLSTATUS)) return;
  throw new DmlError(`this would leave no value of ${dimension.name} in status`, {
    fix: 'To allow that, set OKNULLSTATUS = YES.',
    errorName: 'NULLSTATUS',
  });
}

function parseLimitBases(cursor: Cursor): Action {
  const plan = parseBaseDimensions(cursor);
  return (session) => {
    for (const [list, slots] of plan(session.binder)) {
      refuseEmpty(session, list, slots);
      changer(session, list, undefined)(() => slots);
    }
  };
}

const LIMIT: Command = {
  name: 'LIMIT',
  abbreviations: ['LMT'],
  signature: [
    'LIMIT list TO | ADD | KEEP [REORDER] | REMOVE | SORT [NAFIRST] selection [IFNONE label]',
    'LIMIT list INSERT [FIRST | LAST | BEFORE value | AFTER value] selection',
    'LIMIT list COMPLEMENT [selection]',
    'LIMIT BASEDIMS [<list ...>] TO composite [KEEP] [selection]',
    'selection: value ... | value TO value | valueset | condition | ALL | STATUS | NULL',
    'selection: FIRST n | LAST n | NTH n [TO n] ... | POSLIST text | NOCONVERT list',
    'selection: TOP | BOTTOM n BASEDON | PERCENTOF criterion',
    'selection: related-dimension [selection] | [LEVELREL] [RELATION] relation [QUALIFY dimension selection] ...',
    'selection: PARENTS | CHILDREN | SIBLINGS | TOPANCESTORS | BOTTOMDESCENDANTS USING relation [selection]',
    'selection: ANCESTORS | DESCENDANTS [DISTANCE n] USING relation [selection]',
    "selection: HIERARCHY [INVERTED] [NOORIGIN] [SKIP n] [DEPTH n] [RUN 'statement'] USING relation [selection]",
  ].join('\n'),
  help: 'Sets which values of a dimension statements work on, and their order; or sets the values of a valueset. TO, ADD and INSERT choose from the whole dimension, KEEP, REMOVE and SORT from the status.',
  example: "LIMIT store TO 'Leeds' 'York'\nLIMIT store KEEP sales GT 100",
  lacks: 'SESSION values, and partition templates',
  parse(cursor) {
    if (cursor.accept('BASEDIMS')) return parseLimitBases(cursor);
    const name = parseList(cursor);
    const syntax = parseLimit(cursor);
    const plan = bound((binder) => {
      const { session } = binder;
      const list = fixedList(binder, name);
      const change = changer(session, list, name);
      const limiting = bindLimit(binder, list, syntax, (dimension) => list.dimensions.includes(dimension));
      const choose = (): Int32Array => {
        const slots = limiting.result();
        if (syntax.otherwise && limiting.isNone(slots)) {
          jumpTo(session, syntax.otherwise.value);
          return list.slots();
        }
        if (!syntax.saysNull) refuseEmpty(session, list, slots);
        return slots;
      };
      return () => change(choose);
    });
    return (session) => plan(session)();
  },
};

const SORT: Command = {
  name: 'SORT',
  signature: 'SORT list [HIERARCHY relation [INVERT] [DEPTH n] [SORTORPHANS]] A | D [NAFIRST] criterion ...',
  help: 'Puts a status or a valueset in ascending or descending order. Later criteria break ties, and what still ties keeps its order. HIERARCHY keeps each family under its parent.',
  example: 'SORT store D sales A store',
  parse(cursor) {
    const name = parseList(cursor);
    const syntax = parseSort(cursor);
    return (session) => {
      const list = bindList(session.binder, name).now();
      changer(session, list, name)(bindSort(session.binder, list, syntax).result);
    };
  },
};

const ALLSTAT: Command = {
  name: 'ALLSTAT',
  signature: 'ALLSTAT',
  help: 'Puts all values of every dimension back in status.',
  parse: () => (session) => {
    for (const object of [...session.catalog.objects, session.catalog.names]) {
      if (object instanceof Dimension) changer(session, statusList(object), undefined)(() => object.members.order);
    }
  },
};

/** A list under its name, or else each dimension of the object. */
function listsOf(binder: Binder, name: Name): [string, ValueList][] {
  const object: Named & { dimensions?: readonly Dimension[] } = binder.object(name);
  if (['dimension', 'surrogate', 'valueset'].includes(object.kind)) return [[object.name, fixedList(binder, name)]];
  const dimensions = object.dimensions ?? object.needs.filter((base) => base instanceof Dimension);
  if (dimensions.length === 0) throw new DmlError(`${object.name} has no dimensions`, { place: name });
  return dimensions.map((dimension) => [dimension.name, statusList(dimension)]);
}

function listsIn(session: Session, name: Name | undefined): [string, ValueList][] {
  const { objects } = name ? attachedWorkspace(session, name) : session.catalog.workspaces[0];
  const dimensions = [...objects.values()].filter((object) => object instanceof Dimension);
  return dimensions.map((dimension) => [dimension.name, statusList(dimension)]);
}

const STATUS: Command = {
  name: 'STATUS',
  signature: 'STATUS [name ... | AW [workspace]]',
  help: "Prints the status of dimensions, the values of valuesets, or the status of each of an object's dimensions. With no name, it covers the current workspace.",
  example: 'STATUS sales',
  parse(cursor) {
    const whole = cursor.done || cursor.accept('AW');
    const workspace = whole && cursor.atName() ? cursor.name() : undefined;
    const names = whole ? undefined : cursor.names('a dimension');
    return (session) => {
      const lists = names?.flatMap((name) => listsOf(session.binder, name)) ?? listsIn(session, workspace);
      if (lists.length === 0) session.print('There are no dimensions in your current analytic workspace.');
      for (const [name, { naming, slots }] of lists) {
        session.print(`The current status of ${name} is:\n${summarize(naming, slots(), session.option(LSIZE))}`);
      }
    };
  },
};

export const limitCommands: Family = {
  title: 'Status',
  commands: [LIMIT, SORT, ALLSTAT, STATUS],
  options: [OKNULLSTATUS, LIMITSTRICT, LIMIT_SORTREL],
};
