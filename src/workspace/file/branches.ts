// What-ifs in the file: the tree of snapshots with BASE at its root, each snapshot as deltas against the one above it.
import { ContentsChange } from '../../cube/changes.ts';
import type { Named } from '../../cube/named.ts';
import type { Cell } from '../../cube/types.ts';
import { Variable } from '../../cube/variable.ts';
import { Delta, MAX_SINGLE_CELLS } from '../delta.ts';
import { type Snapshot, type Snapshots, withCellsAt } from '../snapshots.ts';
import type { SavedWhatIf } from '../what-ifs.ts';
import { type Compaction, readCells, readList, writeCells, writeList } from './cells.ts';
import { Damage, type FrameReader, type FrameWriter } from './frames.ts';
import { checkCells } from './soundness.ts';
import { type TotalsEntry, totalsEntries, totalsFrom } from './totals.ts';

/** Snapshot 0 is BASE, and `snapshots` are those from 1 on. */
interface TreeEntry {
  readonly totals: TotalsEntry[];
  readonly whatIfs: { name: string; parent: string; tip: number; origin: number; totals: TotalsEntry[] }[];
  readonly snapshots: { from: number; variables: number[] }[];
}

/** BASE must be live. */
export function writeBranches(
  writer: FrameWriter,
  compaction: Compaction,
  objects: readonly Named[],
  whatIfs: readonly SavedWhatIf[],
): void {
  const ends = whatIfs.flatMap(({ tip, origin }) => [tip, origin]);
  const snapshots = [...new Set(ends.flatMap(({ path }) => path.reverse()))];
  const indexOf = (snapshot: Snapshot | undefined): number => snapshots.indexOf(snapshot as Snapshot) + 1;
  const savedIn = ({ deltas }: Snapshot): Variable[] =>
    [...deltas.keys()].filter((variable) => !variable.temporary && objects.includes(variable));
  const tree: TreeEntry = {
    totals: totalsEntries(compaction, objects, (variable) => variable.totals),
    whatIfs: whatIfs.map(({ name, parent, tip, origin, totals }) => {
      const entries = totalsEntries(compaction, objects, (variable) => totals.get(variable));
      return { name, parent, tip: indexOf(tip), origin: indexOf(origin), totals: entries };
    }),
    snapshots: snapshots.map((snapshot) => {
      const variables = savedIn(snapshot).map((variable) => objects.indexOf(variable));
      return { from: indexOf(snapshot.toward), variables };
    }),
  };
  writer.value(tree);
  for (const snapshot of snapshots) {
    for (const variable of savedIn(snapshot)) writeDelta(writer, compaction, snapshot, variable);
  }
}

/** Nil and then all the cells; or a count, and then that many offsets and their cells. */
function writeDelta(writer: FrameWriter, compaction: Compaction, snapshot: Snapshot, variable: Variable): void {
  const { whole, patches } = snapshot.deltas.get(variable) as Delta;
  if (whole || patches.reduce((sum, { count }) => sum + count, 0) > MAX_SINGLE_CELLS) {
    writer.value(null);
    if (whole) writeCells(writer, compaction, variable, whole);
    else
      withCellsAt(variable, [snapshot], ([cells], layout) =>
        writeCells(writer, compaction, variable, { cells, layout }),
      );
    return;
  }
  const savedOffset = compaction.offsetMap(variable);
  const [offsets, values]: [number[], Cell[]] = [[], []];
  for (const patch of patches.toReversed()) {
    const { layout } = patch;
    patch.eachCell((offset, value) => {
      offsets.push(savedOffset(offset, layout));
      values.push(value);
    });
  }
  const kept = lastOccurrences(offsets, compaction.layoutOf(variable).size);
  writer.value(kept.length);
  writer.numbers(new Int32Array(kept.map((index) => offsets[index])));
  const cells = kept.map((index) => values[index]);
  if (variable.type.kind === 'text') writeList(writer, cells);
  else writer.numbers(new Float64Array(cells as number[]));
}

/** Where each offset other than -1 stands in the list for the last time. */
function lastOccurrences(offsets: readonly number[], size: number): number[] {
  const seen = new Uint8Array(Math.ceil(size / 8));
  const indexes: number[] = [];
  for (let index = offsets.length - 1; index >= 0; index--) {
    const offset = offsets[index];
    if (offset < 0 || seen[offset >> 3] & (1 << (offset & 7))) continue;
    seen[offset >> 3] |= 1 << (offset & 7);
    indexes.push(index);
  }
  return indexes;
}

/** Grows a tree that has only BASE. */
export function readBranches(reader: FrameReader, objects: readonly Named[], tree: Snapshots): SavedWhatIf[] {
  const entry = reader.value<TreeEntry>();
  const snapshots = [tree.live];
  const snapshotAt = (index: number): Snapshot => snapshots[index] ?? refuse();
  for (const { from, variables } of entry.snapshots) {
    const snapshot = tree.grow(snapshotAt(from));
    snapshots.push(snapshot);
    for (const variable of variables.map((index) => objects[index])) {
      if (!(variable instanceof Variable)) refuse();
      tree.watch(variable);
      snapshot.deltas.set(variable, readDelta(reader, variable));
    }
  }
  for (const [variable, totals] of totalsFrom(entry.totals, objects)) variable.totals = totals;
  const names = new Set(['BASE']);
  return entry.whatIfs.map(({ name, parent, tip, origin, totals }) => {
    if (!names.has(parent.toUpperCase()) || names.has(name.toUpperCase())) refuse();
    names.add(name.toUpperCase());
    return {
      name,
      parent,
      tip: snapshotAt(tip),
      origin: snapshotAt(origin),
      own: true,
      totals: new WeakMap(totalsFrom(totals, objects)),
    };
  });
}

function readDelta(reader: FrameReader, variable: Variable): Delta {
  const delta = new Delta(variable);
  const count = reader.value<number | null>();
  if (count === null) {
    const cells = readCells(reader, variable);
    delta.whole = new ContentsChange(variable, cells, variable.layout);
  } else {
    const offsets = reader.numbers(new Int32Array(reader.roomFor(count, 4)));
    if (offsets.some((offset) => offset < 0 || offset >= variable.layout.size)) refuse();
    const cells = variable.type.kind === 'text' ? readList(reader, count) : reader.numbers(new Float64Array(count));
    delta.hold(offsets, checkCells(cells, variable.type));
  }
  return delta;
}

function refuse(): never {
  throw new Damage('its what-ifs do not fit its objects');
}
