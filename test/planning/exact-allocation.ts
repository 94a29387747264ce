// ALLOCATE into whole units, written plainly and in BigInt, as a check on the engine.
import { ancestorsOf, childrenOf, combinations, everyCell, indexOf, nodesOf } from './cubes.ts';

export class Deadlock extends Error {}

const sum = (list) => list.reduce((total, item) => total + item, 0n);
const big = (cell) => (cell === null ? null : BigInt(cell));

/** The shares of `amount` for weights that do not add up to zero. `taker` gets what cutting leaves. */
export function split(amount, weights, taker) {
  if (amount < 0n) return split(-amount, weights, taker).map((share) => -share);
  const total = sum(weights);
  if (total < 0n)
    return split(
      amount,
      weights.map((weight) => -weight),
      taker,
    );
  const cut = weights.map((weight) => (amount * weight) / total);
  if (taker !== undefined) return cut.map((share, at) => (at === taker ? share + amount - sum(cut) : share));
  const down = cut.map((share, at) => (share * total > amount * weights[at] ? share - 1n : share));
  const fraction = (at) => amount * weights[at] - down[at] * total;
  const lucky = nodesOf(weights)
    .sort((a, b) => Math.sign(Number(fraction(b) - fraction(a))) || a - b)
    .slice(0, Number(amount - sum(down)));
  return down.map((share, at) => (lucky.includes(at) ? share + 1n : share));
}

function walkOf(parents, status) {
  const isBelow = (node) => ancestorsOf(parents, node).some((ancestor) => status.includes(ancestor));
  const isAbove = (node) => status.some((other) => ancestorsOf(parents, other).includes(node));
  const namesSources = !status.some(isBelow);
  const walked = nodesOf(parents).filter(
    (node) => status.includes(node) || (isBelow(node) && (namesSources || isAbove(node))),
  );
  return { walked, sources: namesSources ? status : walked };
}

/** `passes` are `{ axis, operator, remainder, protects }`. Returns the target's cells. */
export function allocate({ shape, statuses, source, basis, target, held, passes, skips }) {
  const cell = (cells, at) => big(cells[indexOf(shape, at)]);
  const walks = passes.map(({ axis }) => walkOf(shape[axis], statuses[axis]));
  const isUnder = (at, top) =>
    at.every(
      (node, axis) =>
        node === top[axis] ||
        (passes.some((pass) => pass.axis === axis) && ancestorsOf(shape[axis], node).includes(top[axis])),
    );
  const heldCells = everyCell(shape).filter((_, index) => held?.[index]);
  const isHeld = (at) => heldCells.some((top) => isUnder(at, top));
  const isShielded = ({ axis, protects = [] }, node) =>
    [node, ...ancestorsOf(shape[axis], node)].some((one) => protects.includes(one));
  const givesIn = (index, at) => {
    const { axis } = passes[index];
    const { walked } = walks[index];
    return (
      walked.includes(at[axis]) &&
      !isShielded(passes[index], at[axis]) &&
      childrenOf(shape[axis], at[axis]).some((child) => walked.includes(child))
    );
  };
  const below = (index, at) =>
    childrenOf(shape[passes[index].axis], at[passes[index].axis]).map((child) => at.with(passes[index].axis, child));

  /** A cell as its parent sees it. `own` is the pass whose PROTECT and status count, if any. */
  function standing(at, own) {
    const pass = passes[own];
    const isLocked =
      isHeld(at) || (pass && (pass.protects?.includes(at[pass.axis]) || !walks[own].walked.includes(at[pass.axis])));
    if (isLocked) return { locked: true, free: false, reserve: cell(target, at) ?? 0n };
    const along = pass ? (givesIn(own, at) ? own : -1) : passes.findIndex((_, index) => givesIn(index, at));
    const children = along < 0 ? [] : below(along, at).map((child) => standing(child, own));
    if (!children.some(({ reserve }) => reserve !== null))
      return pass ? standing(at) : { free: true, reserve: null, weight: cell(basis, at) };
    const weights = children.filter(({ free, weight }) => free && weight !== null).map(({ weight }) => weight);
    return {
      free: children.some(({ free }) => free),
      reserve: sum(children.map(({ reserve }) => reserve ?? 0n)),
      weight: weights.length > 0 ? sum(weights) : null,
    };
  }

  const received = new Map();
  const columns = statuses.map((status, axis) =>
    status.filter((node) => !passes.some((pass) => pass.axis === axis && isShielded(pass, node))),
  );
  passes.forEach(({ axis, operator, remainder }, index) => {
    const topDown = nodesOf(shape[axis]).sort(
      (a, b) => ancestorsOf(shape[axis], a).length - ancestorsOf(shape[axis], b).length,
    );
    const filled = new Set(columns[axis]);
    const givers = topDown.filter((node) =>
      givesIn(
        index,
        shape.map(() => node),
      ),
    );
    const hasOwnLocks = givers.some((node) =>
      childrenOf(shape[axis], node).some(
        (child) => passes[index].protects?.includes(child) || !walks[index].walked.includes(child),
      ),
    );
    const give = (at, amount) => {
      received.set(indexOf(shape, at), amount);
      filled.add(at[axis]);
    };
    for (const column of combinations(columns.with(axis, [0]))) {
      for (const at of topDown.map((node) => column.with(axis, node))) {
        const amount =
          received.get(indexOf(shape, at)) ?? (walks[index].sources.includes(at[axis]) ? cell(source, at) : null);
        if (amount === null || !givesIn(index, at) || isHeld(at)) continue;
        const children = below(index, at).map((child) => ({
          at: child,
          ...standing(child, hasOwnLocks ? index : undefined),
        }));
        const takers = children.filter(({ free, weight }) => free && (weight !== null || operator.startsWith('H')));
        const copies = operator.endsWith('COPY');
        const rest = copies ? amount : amount - sum(children.map(({ reserve }) => reserve ?? 0n));
        const weights = takers.map(({ weight }) => (operator === 'PROPORTIONAL' ? weight : 1n));
        if (rest !== 0n && sum(weights) === 0n) {
          if (skips) continue;
          throw new Deadlock();
        }
        const extreme = (sign) =>
          takers.reduce((best, { weight }, one) => (sign * weight > sign * takers[best].weight ? one : best), 0);
        const picked = (word) =>
          word === 'MIN' ? extreme(-1n) : word === 'MAX' ? extreme(1n) : word.endsWith('FIRST') ? 0 : takers.length - 1;
        const divides = operator === 'PROPORTIONAL' || operator.endsWith('EVEN');
        const taker = remainder && (remainder === 'NONE' ? -1 : picked(remainder));
        const shares = divides && rest !== 0n ? split(rest, weights, taker) : takers.map(() => rest);
        for (const child of children)
          if (!copies && !child.locked && child.reserve !== null) give(child.at, child.reserve);
        takers.forEach((child, one) => {
          if (divides || copies || one === picked(operator))
            give(child.at, shares[one] + (copies ? 0n : (child.reserve ?? 0n)));
        });
      }
    }
    columns[axis] = [...filled];
  });
  return target.map((old, index) => (received.has(index) ? Number(received.get(index)) : old));
}
