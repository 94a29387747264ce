// Puts a model's equations in the order in which they can be solved, and groups those that depend on each other.
import type { Dimension } from '../cube/dimension.ts';

/** Where along a dimension an equation reads, seen from the cell that it writes. */
export type Direction = 'back' | 'ahead' | 'both';

export interface Dependence {
  /** The index of the equation whose result is read. */
  readonly on: number;
  /** Along the dimensions that are not listed, it reads the cell's own value. */
  readonly shifts: ReadonlyMap<Dimension, Direction>;
  /** Only suspected, so it gives way where it would close a cycle. */
  readonly weak?: boolean;
}

export interface Block {
  readonly kind: 'SIMPLE' | 'STEP-FORWARD' | 'STEP-BACKWARD' | 'SIMULTANEOUS';
  /** The one that is stepped along, or those that a simultaneous block reads across. */
  readonly dimensions: readonly Dimension[];
  readonly elements: readonly Element[];
}

/** An equation's index, or a nested block. */
export type Element = number | Block;

type Graph = ReadonlyMap<number, readonly Dependence[]>;

export function equationsIn(element: Element): number[] {
  return typeof element === 'number' ? [element] : element.elements.flatMap(equationsIn);
}

/** Tarjan's strongly connected components, each after those that it needs. Members are in order of finishing. */
function components(graph: Graph, roots: Iterable<number> = graph.keys()): number[][] {
  const found: number[][] = [];
  const lowest = new Map<number, number>();
  const finished: number[] = [];
  // An explicit stack, since a chain of equations may be longer than the call stack is deep.
  const path: { node: number; entered: number; next: number; firstFinished: number }[] = [];
  const enter = (node: number): void => {
    path.push({ node, entered: lowest.size, next: 0, firstFinished: finished.length });
    lowest.set(node, lowest.size);
  };
  for (const root of roots) {
    if (!lowest.has(root)) enter(root);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const edge = graph.get(top.node)?.[top.next];
      if (edge && !lowest.has(edge.on)) enter(edge.on);
      else if (edge) {
        lowest.set(top.node, Math.min(lowest.get(top.node) as number, lowest.get(edge.on) as number));
        top.next++;
      } else {
        path.pop();
        finished.push(top.node);
        if (lowest.get(top.node) !== top.entered) continue;
        const members = finished.splice(top.firstFinished);
        for (const member of members) lowest.set(member, Infinity);
        found.push(members);
      }
    }
  }
  return found;
}

function filtered(graph: Graph, keep: (edge: Dependence, from: number) => boolean, nodes = [...graph.keys()]): Graph {
  return new Map(nodes.map((node) => [node, (graph.get(node) ?? []).filter((edge) => keep(edge, node))]));
}

function blockOf(cycle: Graph, asWritten: boolean): Block {
  const directions = new Map<Dimension, Direction>();
  for (const { shifts } of [...cycle.values()].flat()) {
    for (const [dimension, direction] of shifts) {
      directions.set(dimension, (directions.get(dimension) ?? direction) === direction ? direction : 'both');
    }
  }
  for (const [dimension, direction] of directions) {
    if (direction === 'both') continue;
    const withinStep = filtered(cycle, ({ shifts }) => !shifts.has(dimension));
    const kind = direction === 'back' ? 'STEP-FORWARD' : 'STEP-BACKWARD';
    return { kind, dimensions: [dimension], elements: arrange(withinStep, asWritten) };
  }
  // A search from the last equation leaves a cycle that was written in its natural order as it is.
  const written = [...cycle.keys()];
  const elements = asWritten ? written : components(cycle, written.slice(-1))[0];
  return { kind: 'SIMULTANEOUS', dimensions: [...directions.keys()], elements };
}

function arrange(graph: Graph, asWritten: boolean): Element[] {
  return components(graph).map((members) => {
    const inside = new Set(members);
    const cycle = filtered(
      graph,
      ({ on }) => inside.has(on),
      members.toSorted((a, b) => a - b),
    );
    return cycle.get(members[0])?.length ? blockOf(cycle, asWritten) : members[0];
  });
}

/** `graph` lists each equation's dependences, in the order written. `asWritten` keeps that order in simultaneous blocks. */
export function orderEquations(graph: Graph, asWritten: boolean): Block {
  const componentOf = new Map(components(graph).flatMap((members) => members.map((node) => [node, members] as const)));
  const firm = filtered(graph, ({ weak, on }, from) => !weak || componentOf.get(on) !== componentOf.get(from));
  const elements = arrange(firm, asWritten);
  const [only] = elements;
  return elements.length === 1 && typeof only !== 'number' && !isRecurrence(only)
    ? only
    : { kind: 'SIMPLE', dimensions: [], elements };
}

/** One equation that reads its own earlier results. It is stepped, though reports list it as a plain equation. */
export function isRecurrence({ kind, elements }: Block): boolean {
  return kind === 'STEP-FORWARD' && elements.length === 1 && typeof elements[0] === 'number';
}
