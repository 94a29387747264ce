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

  const locksValue = (index, node) =>
    [node, ...ancestorsOf(shape[passes[index].axis], node)].some((one) => {
      const parent = shape[passes[index].axis][one];
      const isShut = passes[index].protects?.includes(one) || !walks[index].walked.includes(one);
      return (
        isShut &&
        parent >= 0 &&
        givesIn(
          index,
          shape.map(() => parent),
        )
      );
    });
  const locksIn = (index, at) => locksValue(index, at[passes[index].axis]);
  const total = (list) => (list.some((item) => item !== null) ? sum(list.map((item) => item ?? 0n)) : null);

  /** A cell as its parent sees it. Its `reserve` is the amount that is locked at or under it, if there is any. */
  function standing(at) {
    const lockedBy = passes.findLastIndex((_, index) => locksIn(index, at));
    const locked = isHeld(at) || lockedBy >= 0;
    const along = passes.findIndex(
      (_, index) => givesIn(index, at) || (locksIn(index, at) && below(index, at).length > 0),
    );
    const under = along < 0 ? [] : below(along, at);
    const children = under.map(standing);
    const reserve = total(children.map((child) => child.reserve));
    if (locked) {
      const own = !isHeld(at) && passes[lockedBy].operator.endsWith('COPY') ? null : cell(target, at);
      const isNamed = along >= 0 && (held || locksIn(along, at));
      return { locked, hasLocks: true, free: false, reserve: isNamed ? (own ?? reserve) : (reserve ?? own) };
    }
    if (!children.some(({ hasLocks }) => hasLocks)) return { free: true, reserve, weight: cell(basis, at) };
    const keepsBasis = passes[along].operator.startsWith('H') && under.every((child) => cell(basis, child) === null);
    const weight = total(children.map((child) => (child.free ? child.weight : null)));
    return {
      hasLocks: true,
      free: children.some(({ free }) => free),
      reserve,
      weight: weight ?? (keepsBasis ? cell(basis, at) : null),
    };
  }

  const isShut = (index, node) => {
    const [parents, at] = [shape[passes[index].axis], (one) => shape.map(() => one)];
    const relays = givesIn(index, at(node)) && parents[node] >= 0 && givesIn(index, at(parents[node]));
    return locksValue(index, node) || (relays && childrenOf(parents, node).every((child) => isShut(index, child)));
  };

  const received = new Map();
  const columns = statuses.map((status, axis) =>
    status.filter(
      (node) => !passes.some((pass, index) => pass.axis === axis && (isShielded(pass, node) || isShut(index, node))),
    ),
  );
  passes.forEach(({ axis, operator, remainder }, index) => {
    const topDown = nodesOf(shape[axis]).sort(
      (a, b) => ancestorsOf(shape[axis], a).length - ancestorsOf(shape[axis], b).length,
    );
    const filled = new Set(columns[axis]);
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
          ...standing(child),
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
