// What each kind of object holds besides its definition: values, tuples, lists or cells.
import { Composite } from '../../cube/composite.ts';
import { Concat } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { Dimension } from '../../cube/dimension.ts';
import { AliasDimension, IntegerDimension } from '../../cube/dimension-kinds.ts';
import { MAX_MEMBERS } from '../../cube/members.ts';
import type { Named } from '../../cube/named.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { Valueset } from '../../cube/valueset.ts';
import { Variable } from '../../cube/variable.ts';
import { type Compaction, readCells, readList, writeCells, writeList } from './cells.ts';
import { Damage, type FrameReader, type FrameWriter } from './frames.ts';
import { checkDistinct, checkKeys, checkPositions } from './soundness.ts';

function storageOf(object: Named): Variable | undefined {
  return object instanceof Surrogate ? object.values : object instanceof Variable ? object : undefined;
}

/** Things that are compared by identity, and differ once the contents have changed. */
export function contentMarks(object: Named, editsOf: (variable: Variable) => number): unknown[] {
  const storage = storageOf(object);
  if (object.temporary) return [];
  if (storage) return [editsOf(storage)];
  if (object instanceof Dimension) return [object.members.version];
  if (object instanceof Composite) return [object.version];
  return object instanceof Valueset ? [...object.lists].flat() : [];
}

export function writeContents(writer: FrameWriter, compaction: Compaction, object: Named): void {
  const storage = storageOf(object);
  if (object.temporary || object instanceof AliasDimension) return;
  if (storage) writeCells(writer, compaction, storage, storage);
  else if (object instanceof Valueset) writeLists(writer, compaction, object);
  else if (object instanceof Dimension || object instanceof Composite) {
    const { slots } = compaction.of(object);
    const positionsIn = (base: Dimension): Int32Array => compaction.of(base).positions;
    writer.value(slots.length);
    if (object instanceof Concat) {
      writer.numbers(slots.map((slot) => object.baseIndex(slot)));
      writer.numbers(slots.map((slot) => positionsIn(object.baseOf(slot))[object.baseSlot(slot)]));
    } else if (object instanceof Composite) {
      for (const base of object.bases.keys()) writer.numbers(compaction.columnOf(object, base));
    } else if (object instanceof Conjoint) {
      for (const [index, base] of object.bases.entries()) {
        const positions = positionsIn(base);
        writer.numbers(slots.map((slot) => positions[object.baseSlot(slot, index)]));
      }
    } else if (!(object instanceof IntegerDimension)) {
      writeList(
        writer,
        Array.from(slots, (slot) => object.members.keys[slot]),
      );
    }
  }
}

export function readContents(reader: FrameReader, object: Named): void {
  const storage = storageOf(object);
  if (object instanceof Concat) for (const { members } of object.bases) members.followers.add(object);
  if (object.temporary || object instanceof AliasDimension) return;
  if (storage) storage.cells = readCells(reader, storage);
  else if (object instanceof Valueset) readLists(reader, object);
  else if (object instanceof Dimension || object instanceof Composite) {
    const count = reader.value<number>();
    if (!Number.isInteger(count) || count < 0) throw new Damage('a count is not a whole number');
    if (count > MAX_MEMBERS && object instanceof Dimension)
      throw new Damage('it claims more values than a dimension holds');
    const column = (): Int32Array => reader.numbers(new Int32Array(reader.roomFor(count, 4)));
    const columnOf = (base: Dimension): Int32Array => checkPositions(column(), base);
    if (object instanceof Composite) object.restore(object.bases.map(columnOf));
    else if (object instanceof Concat) {
      const [bases, slots] = [column(), column()];
      const fits = slots.every((slot, at) => slot >= 0 && slot < (object.bases[bases[at]]?.size ?? 0));
      if (!fits) throw new Damage(`${object.name} has a value that its bases lack`);
      object.restore(bases, slots);
    } else if (object instanceof Conjoint) {
      const columns = object.bases.map(columnOf);
      object.members.append(Array.from({ length: count }, (_, at) => columns.map((slots) => slots[at]).join()));
    } else if (object instanceof IntegerDimension) object.grow(count);
    else object.members.append(checkKeys(readList(reader, count), object));
    if (object instanceof Dimension && !(object instanceof IntegerDimension)) checkDistinct(object);
  }
}

/** One run of integers. Each list has the positions that it belongs to, its length, and then its own positions. */
function writeLists(writer: FrameWriter, compaction: Compaction, { lists, dimension, dimensions }: Valueset): void {
  const { positions } = compaction.of(dimension);
  const run: number[] = [];
  for (const [key, list] of lists) {
    const slots = key.split(',');
    const place = dimensions.map((own, index) => compaction.of(own).positions[Number(slots[index])]);
    if (!place.every((position) => position >= 0)) continue;
    const kept = list.filter((slot) => positions[slot] >= 0);
    run.push(...place, kept.length);
    for (const slot of kept) run.push(positions[slot]);
  }
  writer.value(run.length);
  writer.numbers(Int32Array.from(run));
}

function readLists(reader: FrameReader, { lists, dimension, dimensions }: Valueset): void {
  const run = reader.numbers(new Int32Array(reader.roomFor(reader.value<number>(), 4)));
  for (let at = 0; at < run.length; ) {
    const start = at + dimensions.length + 1;
    const end = start + Math.max(run[start - 1], 0);
    lists.set(run.subarray(at, start - 1).join(), checkPositions(run.slice(start, end), dimension));
    at = end;
  }
}
