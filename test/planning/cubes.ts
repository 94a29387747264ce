// Random cubes over ragged hierarchies, as plain data and as DML. A dimension is a list of parents (-1 for a root),
// in any order; a cube is a flat list of cells, first dimension fastest, with null for NA.
import fc from 'fast-check';

export const hierarchy = (most = 7) =>
  fc.array(fc.tuple(fc.nat(), fc.nat()), { minLength: 1, maxLength: most, size: 'max' }).map((draws) => {
    const place = draws.map((_, node) => node).sort((a, b) => draws[a][1] - draws[b][1] || a - b);
    const parents = new Array(draws.length);
    for (const [node, [draw]] of draws.entries())
      parents[place[node]] = node === 0 || draw % 11 === 0 ? -1 : place[draw % node];
    return parents;
  });

export const shapes = fc.array(hierarchy(), { minLength: 1, maxLength: 3 });
export const sizeOf = (shape) => shape.reduce((cells, { length }) => cells * length, 1);
export const cellsOf = (shape, cell) => fc.array(cell, { minLength: sizeOf(shape), maxLength: sizeOf(shape) });
export const maybe = (value, freq = 4) => fc.option(value, { freq });
export const nodesOf = (parents) => parents.map((_, node) => node);
export const childrenOf = (parents, node) => nodesOf(parents).filter((child) => parents[child] === node);
export const ancestorsOf = (parents, node) =>
  parents[node] < 0 ? [] : [parents[node], ...ancestorsOf(parents, parents[node])];

export const indexOf = (shape, at) => at.reduceRight((index, node, axis) => index * shape[axis].length + node, 0);

/** Every combination of one node from each list, first list fastest. */
export const combinations = (lists) =>
  lists.reduce((found, list) => list.flatMap((node) => found.map((at) => [...at, node])), [[]]);

export const everyCell = (shape) => combinations(shape.map(nodesOf));

/** For each cell, whether it is a leaf in every dimension. */
export const isLeafIn = (shape) => everyCell(shape).map((at) => at.every((node, axis) => !shape[axis].includes(node)));

const names = (nodes) => nodes.map((node) => `'n${node}'`).join(' ');

export function defineDimensions(shape) {
  return shape
    .flatMap((parents, axis) => [
      `DEFINE d${axis} DIMENSION TEXT; MAINTAIN d${axis} ADD ${names(nodesOf(parents))}; DEFINE p${axis} RELATION d${axis} <d${axis}>`,
      ...parents.map((parent, node) => (parent < 0 ? '' : `p${axis}(d${axis} ${node + 1}) = ${parent + 1}`)),
    ])
    .join('\n');
}

/** The last `sparse` dimensions are in a composite. */
export function defineVariable(name, type, shape, sparse = 0) {
  const dimensions = shape.map((_, axis) => `d${axis}`);
  const dense = dimensions.slice(0, Math.max(0, shape.length - sparse));
  const composite = sparse ? `SPARSE <${dimensions.slice(dense.length).join(' ')}>` : '';
  return `DEFINE ${name} VARIABLE ${type} <${dense.join(' ')} ${composite}>`;
}

export const setCell = (name, at, value) =>
  `${name}(${at.map((node, axis) => `d${axis} ${node + 1}`).join(' ')}) = ${value ?? 'NA'}`;

export const fillVariable = (name, shape, cells) =>
  everyCell(shape)
    .map((at, index) => (cells[index] === null ? '' : setCell(name, at, cells[index])))
    .join('\n');

export const limit = (name, nodes) => (nodes.length > 0 ? `LIMIT ${name} TO ${names(nodes)}` : '');
export const limitAll = (statuses) => statuses.map((status, axis) => limit(`d${axis}`, status)).join('\n');

export function readCells(engine, expression) {
  engine.run('ALLSTAT');
  return engine.evaluate(expression).values;
}
