// Two engines with the same seeded cube, sparse in one and dense in the other.
import { expect } from 'vitest';
import { Engine } from '../dist/index.js';
import { drawing } from './drawing.ts';

const SIZES = { day: 24, item: 14, shop: 12, line: 3 };
const NAMES = Object.keys(SIZES);

const leavesOf = (name, count = SIZES[name]) => Array.from({ length: count }, (_, at) => `'${name}${at}'`).join(' ');
export const LEAVES = NAMES.map((name) => `LIMIT ${name} TO FIRST ${SIZES[name]}`).join('; ');

/** `ly` leads from the later days to the earlier, `prev` to the day before, and `anyday` to totals, repeats and NA. */
function cube(seed, options) {
  const draw = drawing(seed);
  const engine = new Engine(options);
  const hierarchy = (name) => `DEFINE ${name}.up RELATION ${name} <${name}>; MAINTAIN ${name} ADD 'Odd' 'Even' 'All'
    LIMIT ${name} TO ALL; ${name}.up = IF ${name} EQ 'All' THEN NA ELSE 'All'
    LIMIT ${name} TO FIRST ${SIZES[name]}; ${name}.up = IF REM(STATRANK(${name}) 2) EQ 0 THEN 'Even' ELSE 'Odd'`;
  const trees = ['day', 'item', 'shop'];
  const relations = trees.map((name) => `RELATION ${name}.up`).join('\n');
  engine.run(`${NAMES.map((name) => `DEFINE ${name} DIMENSION TEXT; MAINTAIN ${name} ADD ${leavesOf(name)}`).join('\n')}
    ${trees.map(hierarchy).join('\n')}
    DEFINE ly RELATION day <day>; DEFINE prev RELATION day <day>; DEFINE anyday RELATION day <day>
    DEFINE twin RELATION item <item>; DEFINE opened RELATION day <shop>; DEFINE named TEXT <day>; DEFINE one TEXT
    DEFINE price DECIMAL <shop>; ALLSTAT; price = 1 / (2 + STATRANK(shop)); named = day; named(day 'day20') = 'Nope'
    DEFINE every AGGMAP\nAGGMAP\n${relations}\nEND
    DEFINE roll AGGMAP\nAGGMAP\n${relations}\nPRECOMPUTE AUTO\nEND
    DEFINE down AGGMAP\nALLOCMAP\n${trees.map((name) => `RELATION ${name}.up OPERATOR PROPORTIONAL`).join('\n')}\nDEADLOCK SKIP\nEND`);
  for (let day = 1; day <= 27; day++) {
    if (day > 12 && day <= 24) engine.run(`ly(day ${day}) = ${day - 12}`);
    if (day > 1) engine.run(`prev(day ${day}) = ${day - 1}`);
    if (draw(5) > 0) engine.run(`anyday(day ${day}) = ${1 + draw(27)}`);
    if (day <= 17 && draw(5) > 0) engine.run(`twin(item ${day}) = ${1 + draw(17)}`);
    if (day <= 15) engine.run(`opened(shop ${day}) = ${1 + draw(24)}`);
  }
  engine.run("one = 'day3'");
  return engine;
}

/** Defines the measures anew, since the tuples that one statement adds would serve the next. */
function fill(engine, seed, axes, type, hasMap, keeps) {
  const draw = drawing(seed);
  if (engine.value("EXISTS('x')")) engine.run('DELETE lyx x y small');
  engine.run(`ALLSTAT; DEFINE x ${type} <${axes}>; DEFINE y ${type} <${axes}>; DEFINE small SHORTINTEGER <${axes}>
    ${hasMap ? 'AGGMAP SET roll AS DEFAULT FOR x y' : ''}
    DEFINE lyx FORMULA x(day ly)`);
  for (const name of ['x', 'y']) {
    const rows = Array.from({ length: 400 }, () => ({
      ...Object.fromEntries(NAMES.map((one) => [one, `${one}${draw(SIZES[one])}`])),
      [name]: type === 'DECIMAL' ? (1 + draw(1e6)) / 7 : 1 + draw(2000),
    }));
    engine.load(name, rows.filter(keeps));
  }
}

export function anyStatus(draw) {
  const limit = (name) => {
    const shuffled = Array.from({ length: SIZES[name] }, () => 1 + draw(SIZES[name] + 3)).join(' ');
    return `LIMIT ${name} TO ${['ALL', `FIRST ${SIZES[name]}`, shuffled][draw(3)]}`;
  };
  return `ALLSTAT; ${['day', 'item', 'shop'].map(limit).join('; ')}`;
}

/** What a statement gives, or one of the errors that these are meant to meet. */
export function outcome(work) {
  try {
    return work();
  } catch (error) {
    if (!/Nope|SHORTINTEGER|is NA|by zero|too large|negative/.test(error.message)) throw error;
    return error.message;
  }
}

export function cellsOf(engine, expression) {
  const { keys, values } = engine.columns({ cell: expression });
  return [values.cell, ...Object.values(keys).map(({ indexes }) => indexes)].map((list) => list.join()).join('\n');
}

export function pair(seed, axes, type, hasMap, options = {}) {
  const engines = [cube(seed, options), cube(seed, options)];
  return {
    refill(keeps = () => true) {
      fill(engines[0], seed, axes, type, hasMap, keeps);
      fill(engines[1], seed, axes.replace(/SPARSE|<|>/g, ''), type, hasMap, keeps);
    },
    same(label, work) {
      const [sparse, dense] = engines.map(work);
      expect.soft(sparse, label).toEqual(dense);
    },
  };
}

export const SHAPES = [
  ['SPARSE <day item shop line>', 'DECIMAL', false],
  ['SPARSE <day item shop line>', 'INTEGER', true],
  ['SPARSE <day item shop> line', 'DECIMAL', true],
  ['line SPARSE <day item> shop', 'INTEGER', false],
];
