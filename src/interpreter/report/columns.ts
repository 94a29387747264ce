// From the items of a statement to its columns. Items are bound once; their columns depend on the status.

import { type Dimension, unionOf } from '../../cube/dimension.ts';
import type { Course } from '../../cube/space.ts';
import { keepingPlaces } from '../../cube/space.ts';
import { type DataType, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Format } from '../../report/cell.ts';
import { Edge } from '../../report/grid.ts';
import type { Banner } from '../../report/headings.ts';
import type { Binder } from '../expression/binder.ts';
import { display } from '../expression/display.ts';
import type { Expr } from '../expression/expr.ts';
import { jumpTo } from '../programs/frames.ts';
import type { Session } from '../session.ts';
import type { Selection } from '../status/selection.ts';
import { narrowed } from '../status/with-status.ts';
import { bindAttributes, type Styling } from './attributes.ts';
import { bindPhrase, bindTitle, coursesOf, type Phrase, titleOf } from './labels.ts';
import { type AcrossItem, type Item, valuesOf } from './syntax.ts';

const MAX_COLUMNS = 1_000_000;

export interface ValueNode {
  readonly kind: 'value';
  /** Undefined for SKIP. */
  readonly expr: Expr | undefined;
  readonly title: () => string;
  readonly styling: Styling;
}

export interface ListNode {
  readonly kind: 'list';
  readonly banner?: () => string;
  readonly nodes: readonly Node[];
}

export interface AcrossNode {
  readonly kind: 'across';
  readonly phrase: Phrase;
  readonly limit?: () => Int32Array;
  readonly body: Node;
}

export type Node = ValueNode | ListNode | AcrossNode;

/** A HEADING over one expression is its title; over several it is a banner. */
export function bindItem(binder: Binder, item: Item, outer?: Item['heading']): Node {
  const heading = item.heading ?? outer;
  if (item.kind === 'value') {
    const title = bindTitle(binder, heading, item.syntax ? titleOf(item.text) : '');
    return {
      kind: 'value',
      expr: item.syntax && binder.bind(item.syntax),
      title,
      styling: bindAttributes(binder, item.attributes),
    };
  }
  const single = valuesOf(item).length === 1;
  const inner = (part: Item): Node => bindItem(binder, part, single ? heading : undefined);
  const banner = heading && !single ? bindTitle(binder, heading, '') : undefined;
  if (item.kind === 'list') return { kind: 'list', banner, nodes: item.items.map(inner) };
  const phrase = bindPhrase(binder, item.labels);
  const limit = item.selection && bindLimit(binder, phrase, item.selection, item);
  return { kind: 'list', banner, nodes: [{ kind: 'across', phrase, limit, body: inner(item.body) }] };
}

function bindLimit(
  binder: Binder,
  { dimensions, composite }: Phrase,
  selection: Selection,
  { labels: { place }, otherwise }: AcrossItem,
): () => Int32Array {
  if (composite || dimensions.length > 1) {
    throw new DmlError('ACROSS takes a limit only for a single dimension', {
      place,
      fix: 'LIMIT its base dimensions first.',
    });
  }
  const [dimension] = dimensions;
  return () => {
    const slots = selection(binder, dimension, dimension.members.order);
    if (slots.length === 0 && otherwise) jumpTo(binder.session, otherwise);
    else if (slots.length === 0)
      throw new DmlError(`this would leave no value of ${dimension.name} in status`, { place });
    return slots;
  };
}

function childrenOf(node: Node): readonly Node[] {
  return node.kind === 'list' ? node.nodes : node.kind === 'across' ? [node.body] : [];
}

export function nodesOf<Kind extends Node['kind']>(node: Node, kind: Kind): (Node & { kind: Kind })[] {
  const below = childrenOf(node).flatMap((child) => nodesOf(child, kind));
  return node.kind === kind ? [node as Node & { kind: Kind }, ...below] : below;
}

/** The dimensions that a node's expressions have and its own ACROSS phrases do not cover. */
export function openDimensions(node: Node): readonly Dimension[] {
  if (node.kind === 'value') return node.expr?.dimensions ?? [];
  const below = unionOf([], ...childrenOf(node).map(openDimensions));
  return node.kind === 'across' ? below.filter((dimension) => !node.phrase.dimensions.includes(dimension)) : below;
}

/** The places of each ACROSS phrase. */
export type Spread = ReadonlyMap<Phrase, Edge>;

export function coursesAcross(spread: Spread): Course[] {
  return [...spread.values()].flatMap(({ courses }) => courses);
}

/**
 * Runs `work` under the status that the ACROSS phrases give: for a limited dimension, all that they show of it. Does
 * nothing if IFNONE has applied.
 */
export function underAcross<Result>(
  session: Session,
  root: Node,
  work: (spread: Spread) => Result,
): Result | undefined {
  const nodes = nodesOf(root, 'across');
  const spread = new Map<Phrase, Edge>();
  for (const { phrase, limit } of nodes)
    if (!spread.has(phrase)) spread.set(phrase, new Edge(coursesOf(phrase, limit)));
  const limited = new Set(nodes.filter(({ limit }) => limit).map(({ phrase }) => phrase.dimensions[0]));
  if (limited.size === 0) return work(spread);
  if (nodes.some(({ phrase, limit }) => limit && spread.get(phrase)?.size === 0)) return undefined;
  const lists = [...limited].map((dimension) => {
    const shown = coursesAcross(spread).flatMap(({ dimensions, slots }) => [
      ...(slots[dimensions.indexOf(dimension)] ?? []),
    ]);
    return [dimension, Int32Array.from(new Set(shown))] as const;
  });
  return narrowed(lists, () => session.afresh(() => work(spread)));
}

export interface Column {
  readonly expr: Expr | undefined;
  readonly type: DataType;
  readonly styling: Styling;
  /** Where each ACROSS phrase around it stands. */
  readonly places: readonly (readonly [Edge, number])[];
  readonly banners: readonly Banner[];
  readonly title: string;
}

/** The columns from left to right. A lone expression is named above its dimensions, and several are named below them. */
export function columnsOf(session: Session, root: Node, spread: Spread, headed: boolean): Column[] {
  const columns: Column[] = [];
  function add(node: Node, places: Column['places'], banners: readonly Banner[], named: boolean): void {
    if (node.kind === 'value') {
      const { expr, styling } = node;
      if (columns.length === MAX_COLUMNS) {
        throw new DmlError(`a report has at most ${MAX_COLUMNS.toLocaleString('en-US')} columns`, {
          fix: 'LIMIT what goes across, or put it DOWN.',
        });
      }
      const title = !headed ? '' : named ? banners[banners.length - 1].text : node.title();
      columns.push({
        expr,
        type: expr?.type ?? TEXT,
        styling,
        places,
        banners: named ? banners.slice(0, -1) : banners,
        title,
      });
    } else if (node.kind === 'list') {
      const above = node.banner && headed ? [...banners, { text: node.banner() }] : banners;
      for (const child of node.nodes) add(child, places, above, named);
    } else addAcross(node, places, banners, named);
  }
  function addAcross(
    { phrase, body }: AcrossNode,
    places: Column['places'],
    banners: readonly Banner[],
    named: boolean,
  ): void {
    const edge = spread.get(phrase) as Edge;
    const values = nodesOf(body, 'value');
    const names = headed && !named && values.length === 1;
    const above = names ? [...banners, { text: values[0].title() }] : banners;
    const titles = phrase.labels.map(({ title }) => ({ text: title() }));
    keepingPlaces(edge.dimensions, () => {
      for (let place = 0; place < edge.size; place++) {
        if (headed) edge.standAt(place);
        const own = headed
          ? phrase.labels.flatMap(({ expr }, index) => [
              titles[index],
              { text: display(session, expr.read(), expr.type) },
            ])
          : [];
        add(body, [...places, [edge, place]], [...above, ...own], named || names);
      }
    });
  }
  add(root, [], [], false);
  return columns;
}

/** A column's format at its own place. Only the width and the space are sure to hold for all of its cells. */
export function formatOf({ styling, places }: Column, plain: Format): Format {
  if (!styling.varies) return styling.apply(plain);
  return keepingPlaces(
    places.flatMap(([edge]) => edge.dimensions),
    () => {
      for (const [edge, place] of places) edge.standAt(place);
      return styling.apply(plain);
    },
  );
}
