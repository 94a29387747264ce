// A loop along tuples skips cells, and so might miss an error that NA does not void: that of a qualifier, or of a
// function's setting. Those vary along few dimensions, so they are read apart.
import type { Dimension } from '../../cube/dimension.ts';
import { type Coverage, Space } from '../../cube/space.ts';
import { atCurrentCell, unlessRefused } from '../failure.ts';
import type { Session } from '../session.ts';
import { contains, type Expr, forEachPart } from './expr.ts';

/** It reads no more cells than this, or than the loop does. */
const MOST_READS = 1 << 16;

const suspects = new WeakMap<Expr, readonly Expr[]>();

function settingsOf({ qualifiers, support, pure, parts }: Expr): readonly Expr[] {
  if (qualifiers) return qualifiers.flatMap(([, member]) => (member.atSlots ? member.parts : member));
  return support && !pure ? parts.slice(1).filter((part) => !part.support) : [];
}

function suspectsIn(expr: Expr): readonly Expr[] {
  let found = suspects.get(expr);
  if (!found) {
    const all = new Set<Expr>();
    forEachPart(expr, (part) => {
      for (const setting of settingsOf(part)) if (!setting.safe) all.add(setting);
    });
    found = all.size > 0 && contains(expr, (part) => part.volatile) ? [] : [...all];
    suspects.set(expr, found);
  }
  return found;
}

/** Raises such an error if a dense loop would, over the values among which the space's tuples were picked. */
export function checkSkipped(session: Session, expr: Expr, space: Space): void {
  const { courses, dimensions, size } = space;
  if (!courses.some(({ covered }) => covered)) return;
  const lists = courses.flatMap(({ covered, slots }) => covered ?? slots);
  const cover: Coverage = (dimension) => lists[dimensions.indexOf(dimension)] ?? dimension.status;
  let room = Math.max(MOST_READS, size);
  for (const suspect of lists.every(({ length }) => length > 0) ? suspectsIn(expr) : []) {
    const varies = (dimension: Dimension): boolean => suspect.dimensions.includes(dimension);
    const own = Space.of(suspect.dimensions, cover);
    const rest = Space.of(
      dimensions.filter((dimension) => !varies(dimension)),
      cover,
    );
    if (own.size > room) continue;
    own.forEach(session.machine.pool, () => {
      if (unlessRefused(suspect.read) === undefined)
        rest.forEach(session.machine.pool, () => {
          try {
            expr.read();
          } catch (error) {
            throw atCurrentCell(error, expr.dimensions);
          }
          return --room < 0;
        });
      return --room < 0;
    });
  }
}
