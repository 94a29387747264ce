// AGGREGATE over all values, written as the recursive definition of a total, as a check on the engine.
import { childrenOf, everyCell, indexOf } from './cubes.ts';

const sum = (list) => list.reduce((total, item) => total + item, 0);

/** `passes` are `{ axis, operator }`. `weights` is a cube. Returns the cells, unrounded. */
export function aggregate({ shape, cells, weights, passes, skipsNA }) {
  const below = ({ axis }, at) => childrenOf(shape[axis], at[axis]).map((child) => at.with(axis, child));
  const leavesUnder = (pass, at) =>
    below(pass, at).length === 0 ? [at] : below(pass, at).flatMap((child) => leavesUnder(pass, child));

  /** The cell after the first `done` passes. */
  function total(at, done) {
    const index = passes.slice(0, done).findLastIndex((pass) => below(pass, at).length > 0);
    if (index < 0) return cells[indexOf(shape, at)];
    const { operator } = passes[index];
    if (operator === 'AVERAGE') {
      let [leaves, first] = [[at], index + 1];
      while (passes[first - 1]?.operator === 'AVERAGE')
        leaves = leaves.flatMap(leavesUnder.bind(null, passes[--first]));
      const values = leaves.map((leaf) => total(leaf, first));
      const present = values.filter((value) => value !== null);
      return present.length === 0 || (!skipsNA && values.includes(null)) ? null : sum(present) / present.length;
    }
    const [, hierarchical, weighting, kind] = /^(H?)([WS]?)(SUM|AVERAGE|FIRST|LAST|MIN|MAX)$/.exec(operator);
    const children = below(passes[index], at).map((child) => {
      const value = total(child, index + 1);
      const weight = weighting
        ? (weights[indexOf(shape, child)] ?? (operator === 'SSUM' || operator === 'HWAVERAGE' ? 0 : 1))
        : 1;
      return { weight, value: value === null ? null : weighting === 'S' ? value + weight : value * weight + 0 };
    });
    if (hierarchical && kind !== 'AVERAGE') return children.at(kind === 'FIRST' ? 0 : -1).value;
    const present = children.filter(({ value }) => value !== null);
    if (present.length === 0 || (!skipsNA && !hierarchical && present.length < children.length)) return null;
    const values = present.map(({ value }) => value);
    const divisor = sum((hierarchical ? children : present).map(({ weight }) => weight));
    const results = {
      SUM: sum(values),
      FIRST: values[0],
      LAST: values.at(-1),
      MIN: Math.min(...values),
      MAX: Math.max(...values),
    };
    return results[kind] ?? (divisor === 0 ? null : sum(values) / divisor);
  }
  return everyCell(shape).map((at) => total(at, passes.length));
}
