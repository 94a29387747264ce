import { type Dimension, unionOf } from '../../cube/dimension.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { type Format, sumType } from '../../report/cell.ts';
import { Grid } from '../../report/grid.ts';
import type { Banner } from '../../report/headings.ts';
import type { Entry } from '../../report/line.ts';
import { Sum } from '../../report/sum.ts';
import { type PageLabel, printTable, type Table, type TableColumn } from '../../report/table.ts';
import { repeatedIn } from '../commands/dimension-list.ts';
import type { Binder } from '../expression/binder.ts';
import { display } from '../expression/display.ts';
import { contains, forEachPart } from '../expression/expr.ts';
import type { Command } from '../records.ts';
import { bound, type Session } from '../session.ts';
import { Arithmetic } from './arithmetic.ts';
import { plainFormat } from './attributes.ts';
import {
  type AcrossNode,
  bindItem,
  type Column,
  columnsOf,
  coursesAcross,
  formatOf,
  type Node,
  nodesOf,
  openDimensions,
  type Spread,
  underAcross,
} from './columns.ts';
import { axisNamed, axisPhrase, bindPhrase, coursesOf, type Phrase } from './labels.ts';
import { LCOLWIDTH, LSIZE, ZEROROW } from './options.ts';
import { type ReportSyntax, readLater, readReport } from './syntax.ts';

/** A report with every dimension in its place. */
interface Plan {
  readonly words: ReadonlySet<string>;
  readonly root: Node;
  readonly down: Phrase | undefined;
  /** Fastest first. */
  readonly groups: readonly Phrase[];
  /** The index of the fastest group with subtotals. */
  readonly subtotalsFrom: number | undefined;
}

/** An expression outside an ACROSS phrase, but with its dimension, is spread too: one value of it would mislead. */
function spreadAlike(node: Node, phrases: readonly AcrossNode[]): Node {
  const open = openDimensions(node);
  return phrases.reduceRight((body: Node, across) => {
    const needed = across.phrase.dimensions.some(
      (dimension) => open.includes(dimension) && openDimensions(body).includes(dimension),
    );
    return needed ? { ...across, body } : body;
  }, node);
}

function checkPlaces(edges: readonly (readonly Dimension[])[]): void {
  const twice = repeatedIn(edges.flat());
  if (twice) throw new DmlError(`${twice.name} can be in only one of GROUP, DOWN and ACROSS`);
}

function bindReport(binder: Binder, syntax: ReportSyntax): Plan {
  let { items } = syntax;
  let down = syntax.down && bindPhrase(binder, syntax.down);
  const [first] = items;
  const listed = !down && items.length === 1 && first.kind === 'value' && axisNamed(binder, first.syntax);
  if (listed) [down, items] = [axisPhrase(binder, listed, first.attributes, first.heading), []];
  const given = items.map((item) => bindItem(binder, item));
  const phrases = given.flatMap((node) => nodesOf(node, 'across'));
  let root: Node = { kind: 'list', nodes: given.map((node) => spreadAlike(node, phrases)) };
  const named = syntax.groups.map(({ labels }) => bindPhrase(binder, labels)).reverse();
  const across = unionOf([], ...phrases.map(({ phrase }) => phrase.dimensions));
  checkPlaces([across, down?.dimensions ?? [], ...named.map(({ dimensions }) => dimensions)]);

  const grid = new Grid(openDimensions(root), {
    across: phrases.length > 0 ? [] : undefined,
    down: down && coursesOf(down),
    pages: named.flatMap((phrase) => coursesOf(phrase)),
  });
  const [autoAcross, autoDown] = [grid.across.dimensions[0], grid.down.dimensions[0]];
  if (autoAcross) root = { kind: 'across', phrase: axisPhrase(binder, autoAcross), body: root };
  down ??= autoDown && axisPhrase(binder, autoDown);
  const rest = grid.pages.dimensions.filter(
    (dimension) => !named.some(({ dimensions }) => dimensions.includes(dimension)),
  );
  const groups = [...rest.map((dimension) => axisPhrase(binder, dimension)), ...named];
  const totalled = syntax.groups.findLastIndex(({ subtotals }) => subtotals);
  const subtotalsFrom = syntax.words.has('SUBTOTALS') ? 0 : totalled >= 0 ? groups.length - 1 - totalled : undefined;
  return { words: syntax.words, root, down, groups, subtotalsFrom };
}

function labelColumns(down: Phrase | undefined, banners: readonly Banner[]): Column[] {
  return (down?.labels ?? []).map(({ expr, styling, title }) => {
    return { expr, type: expr.type, styling, places: [], banners, title: title() };
  });
}

function pageLabelsOf(session: Session, groups: readonly Phrase[], firstCourses: readonly number[]): PageLabel[] {
  const lists = groups.map(({ labels }, index) => {
    return labels.map(({ title, expr }) => {
      return { title: title(), read: () => display(session, expr.read(), expr.type), course: firstCourses[index] };
    });
  });
  return lists.reverse().flat();
}

/** Adds the column that totals each row's numbers. */
function withRowTotals(table: Table): Table {
  const { columns, labelCount } = table;
  const counted = columns.flatMap(({ type, format }, index) =>
    index >= labelCount && type.kind === 'number' && format.width > 0 ? index : [],
  );
  if (counted.length === 0) return table;
  const type = sumType(counted.map((index) => columns[index].type));
  const format: Format = { ...columns[counted[counted.length - 1]].format, space: 1 };
  const readRow = (): Entry[] => {
    const entries = table.readRow();
    const sum = new Sum(type);
    for (const index of counted) sum.add(entries[index].cell as number, entries[index].type);
    entries.push({ cell: sum.value, type, format });
    return entries;
  };
  return { ...table, columns: [...columns, { type, format, banners: [], title: 'TOTAL' }], readRow };
}

function tableOf(session: Session, { words, root, down, groups, subtotalsFrom }: Plan, spread: Spread): Table {
  const headings = !words.has('NOHEAD');
  const pages = groups.map((phrase) => coursesOf(phrase));
  const firstCourses = pages.map((_, index) => pages.slice(0, index).flat().length);
  const grid = new Grid([], { across: coursesAcross(spread), down: down ? coursesOf(down) : [], pages: pages.flat() });
  const listsTuples = nodesOf(root, 'value').length === 0 && down?.dimensions.length === 1 && down.labels.length > 1;
  const labels = labelColumns(down, listsTuples ? [{ text: down.dimensions[0].name }] : []);
  const columns = [...labels, ...columnsOf(session, root, spread, headings)];
  const plain = plainFormat(session);
  const lone = labels.length === 1;
  const first = { ...plain, space: 0, width: lone ? session.option(LCOLWIDTH) : plain.width };
  const formats = columns.map((column, index) => formatOf(column, index === 0 ? first : plain));
  const arithmetic = session.state(Arithmetic);
  const counts = nodesOf(root, 'value').some(
    ({ expr, styling }) => styling.varies || (expr && contains(expr, (part) => part.volatile)),
  );
  return {
    grid,
    columns: columns.map(({ type, banners, title }, index): TableColumn => {
      return { type, banners, title, format: formats[index], titleAlignment: lone && index === 0 ? 'left' : 'center' };
    }),
    labelCount: labels.length,
    readRow: () => arithmetic.read(columns, formats, plain, counts),
    pageLabels: pageLabelsOf(session, groups, firstCourses),
    headings,
    subtotalsFrom: subtotalsFrom && firstCourses[subtotalsFrom],
    grandTotals: words.has('GRANDTOTALS'),
    dropsZeroRows: session.option(ZEROROW) === 1,
    lineWidth: session.option(LSIZE),
  };
}

export const REPORT: Command = {
  name: 'REPORT',
  abbreviations: ['RPR'],
  signature: [
    'REPORT [NOHEAD] [GRANDTOTALS] [[SUBTOTALS] GROUP dimension]... [[SUBTOTALS] [attribute...] DOWN dimension] [ROWTOTALS] column...',
    'column: [attribute...] [ACROSS dimension [selection]:] expression | <column...>',
    "attribute: WIDTH n | DECIMAL n | HEADING 'text' | LEFT | RIGHT | CENTER | SPACE n | INDENT n | FILL 'c' | [NO]COMMA | [NO]PAREN",
    "  | LSET 'text' | RSET 'text' | NASPELL 'text' | ZSPELL 'text' | YESSPELL 'text' | NOSPELL 'text' | OVER 'c' | UNDER 'c' | [NO]VALONLY",
    '  | [C | NO]MNOTATION | MDECIMAL n | [C | NO]ENOTATION | EDECIMAL n | [CN | NO]LEADINGZERO | [NO]TRUNCATE | FOLDUP | FOLDDOWN',
  ].join('\n'),
  help: 'Prints the cells in status as a table. Unless you place them, the first dimension goes across, the second down, and each combination of the others gets a slice. DOWN a composite prints only the combinations that it has.',
  example: 'REPORT DOWN store ACROSS month: DECIMAL 0 <budget actual>',
  parse(cursor) {
    const syntax = readLater(cursor, readReport);
    const bind = bound((binder) => bindReport(binder, syntax(binder)));
    return (session) => {
      const plan = bind(session);
      session.state(Arithmetic).zero();
      underAcross(session, plan.root, (spread) => {
        const plain = tableOf(session, plan, spread);
        const table = plan.words.has('ROWTOTALS') ? withRowTotals(plain) : plain;
        const { across, down, pages } = table.grid;
        const moving = [across, down, pages].flatMap(({ dimensions }) => dimensions);
        for (const { expr } of nodesOf(plan.root, 'value'))
          if (expr) forEachPart(expr, (part) => part.planAhead?.(moving));
        const goesOn = (): boolean => {
          session.machine.pool.poll();
          return session.outfile.isRead();
        };
        table.grid.visit(() => printTable(table, session.output, goesOn));
      });
    };
  },
};
