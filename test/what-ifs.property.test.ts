// Random sessions against a model in which every what-if, every step to undo and every save is a plain copy.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureOf, newEngine, scratchFolder } from './transcript.ts';

const VARIABLES = ['dense', 'sparse', 'words'];
const COLUMNS = Array.from({ length: 60 }, (_, at) => at + 1);
const ROWS = Array.from({ length: 70 }, (_, at) => `r${at}`);

const SETUP = `AW CREATE plan
DEFINE row DIMENSION TEXT; MAINTAIN row ADD 'top' ${ROWS.map((row) => `'${row}'`).join(' ')}
DEFINE col DIMENSION INTEGER; MAINTAIN col ADD ${COLUMNS.length}
DEFINE parent RELATION row <row>; parent = 'top'; parent(row 'top') = NA
DEFINE roll AGGMAP; AGGMAP 'RELATION parent'
DEFINE dense VARIABLE DECIMAL <row col>
DEFINE sparse VARIABLE INTEGER <SPARSE <col row>>
DEFINE words VARIABLE TEXT <col row>
UPDATE; AW DETACH plan; AW ATTACH plan RW`;

/** A variable's cells are an object by row of arrays by column, which is never changed in place. */
const blank = () => Object.fromEntries(VARIABLES.map((name) => [name, {}]));
const cellOf = (cells, row, col) => cells[row]?.[col - 1] ?? null;
const same = (rows, a, b) => rows.every((row) => COLUMNS.every((col) => cellOf(a, row, col) === cellOf(b, row, col)));

class Session {
  constructor() {
    this.engine = newEngine({ directory: scratchFolder(), threads: 1 });
    this.engine.run(SETUP);
    this.state = { rows: ['top', ...ROWS], current: 'BASE', whatIfs: { BASE: { data: blank() } } };
    this.saved = this.state;
    this.done = [];
    this.undone = [];
    this.names = 0;
  }

  get data() {
    return this.state.whatIfs[this.state.current].data;
  }

  pick(list, index) {
    return list[index % list.length];
  }

  /** One step to undo, even if the statements change nothing. */
  step(dml, changes) {
    this.engine.run(`DO\nDECIMALS = 2\n${dml}\nDOEND`);
    this.done.push(this.state);
    this.undone = [];
    this.state = { ...this.state, ...changes };
  }

  withWhatIf(name, fields, whatIfs = this.state.whatIfs) {
    return { ...whatIfs, [name]: { ...whatIfs[name], ...fields } };
  }

  write(dml, variable, rows, valueAt) {
    const old = this.data[variable];
    const written = rows.map((row) => [row, COLUMNS.map((col) => valueAt(cellOf(old, row, col), col, old))]);
    const data = { ...this.data, [variable]: { ...old, ...Object.fromEntries(written) } };
    this.step(dml, { whatIfs: this.withWhatIf(this.state.current, { data }) });
  }

  setCell(a, b, c) {
    const [variable, row, at] = [this.pick(VARIABLES, a), this.pick(this.state.rows, b), this.pick(COLUMNS, c)];
    const value = c % 7 === 0 ? null : variable === 'words' ? `w${b}` : b + 1;
    const dml = `${variable}(row '${row}' col ${at}) = ${typeof value === 'string' ? `'${value}'` : (value ?? 'NA')}`;
    this.write(dml, variable, [row], (old, col) => (col === at ? value : old));
  }

  setRows(a, b, c) {
    const variable = this.pick(['dense', 'dense', 'sparse'], a);
    const rows = this.state.rows.slice(0, this.pick([2, 18, 20, 45, 999], b));
    const dml = `LIMIT row TO FIRST ${rows.length}; ${variable} = NAFILL(${variable} col) + ${c % 3}; ALLSTAT`;
    this.write(dml, variable, rows, (old, col) => (old ?? col) + (c % 3));
  }

  clear(a) {
    const variable = this.pick(VARIABLES, a);
    this.write(`CLEAR ALL FROM ${variable}`, variable, this.state.rows, () => null);
  }

  aggregate(a) {
    const variable = this.pick(['dense', 'dense', 'sparse'], a);
    this.write(`AGGREGATE ${variable} USING roll`, variable, ['top'], (_, col, cells) => {
      const children = this.state.rows.filter((row) => row !== 'top').map((row) => cellOf(cells, row, col));
      return children.reduce((sum, value) => (value === null ? sum : sum + value), null);
    });
  }

  fail() {
    expect(failureOf(this.engine, 'dense = 1 / (col - 50)').message).toContain('division by zero');
  }

  addRows(a, b) {
    const added = Array.from({ length: this.pick([1, 25], a) }, () => `n${this.names++}`);
    const place = b % 2 ? 'FIRST' : 'LAST';
    const dml = `MAINTAIN row ADD ${added.map((row) => `'${row}'`).join(' ')} ${place}; parent = 'top'; parent(row 'top') = NA`;
    this.step(dml, { rows: b % 2 ? [...added, ...this.state.rows] : [...this.state.rows, ...added] });
  }

  deleteRow(a) {
    const row = this.pick(this.state.rows, a);
    if (row !== 'top')
      this.step(`MAINTAIN row DELETE '${row}'`, { rows: this.state.rows.filter((kept) => kept !== row) });
  }

  create() {
    const [name, { data }] = [`w${this.names++}`, this];
    const whatIfs = this.withWhatIf(name, { data, origin: data, parent: this.state.current });
    this.step(`WHATIF CREATE '${name}'`, { whatIfs, current: name });
  }

  use(a) {
    const current = this.pick(Object.keys(this.state.whatIfs), a);
    this.step(`WHATIF USE '${current}'`, { current });
  }

  drop(a) {
    const name = this.pick(Object.keys(this.state.whatIfs), a);
    const { [name]: dropped, ...whatIfs } = this.state.whatIfs;
    const dml = `WHATIF DROP '${name}'`;
    if (name === 'BASE' || Object.values(whatIfs).some(({ parent }) => parent === name)) {
      expect(failureOf(this.engine, dml).message).toContain('cannot be dropped');
    } else this.step(dml, { whatIfs, current: this.state.current === name ? dropped.parent : this.state.current });
  }

  promote(a) {
    const { rows, whatIfs } = this.state;
    const name = this.pick(Object.keys(whatIfs), a);
    const { data, origin, parent } = whatIfs[name];
    if (!parent) return;
    const theirs = whatIfs[parent].data;
    const given = VARIABLES.filter((one) => !same(rows, data[one], origin[one]) && !same(rows, data[one], theirs[one]));
    const dml = `WHATIF PROMOTE '${name}'`;
    if (given.some((one) => !same(rows, theirs[one], origin[one]))) {
      expect(failureOf(this.engine, dml).message).toContain('cannot be promoted');
      return;
    }
    const merged = { ...theirs, ...Object.fromEntries(given.map((one) => [one, data[one]])) };
    this.step(dml, { whatIfs: this.withWhatIf(name, { origin: data }, this.withWhatIf(parent, { data: merged })) });
  }

  travel(word, from, to, count) {
    if (count > from.length) return void expect(failureOf(this.engine, `${word} ${count}`).message).toContain('there ');
    this.engine.run(`${word} ${count}`);
    for (let step = 0; step < count; step++) {
      to.push(this.state);
      this.state = from.pop();
    }
  }

  undo(a) {
    this.travel('UNDO', this.done, this.undone, this.pick([1, 1, 2, 5], a));
  }

  redo(a) {
    this.travel('REDO', this.undone, this.done, this.pick([1, 1, 2], a));
  }

  save() {
    this.engine.run('UPDATE');
    this.saved = this.state;
  }

  reopen(a) {
    if (a % 3) this.save();
    this.engine.run('AW DETACH plan; AW ATTACH plan RW');
    [this.state, this.done, this.undone] = [{ ...this.saved, current: 'BASE' }, [], []];
  }

  check(a) {
    const name = this.pick(Object.keys(this.state.whatIfs), a);
    const { rows, whatIfs, current } = this.state;
    expect(this.engine.status.whatIf ?? 'BASE').toBe(current);
    for (const variable of VARIABLES) {
      const { values } = this.engine.evaluate(name === current ? variable : `INWHATIF('${name}' ${variable})`);
      const cells = whatIfs[name].data[variable];
      const expected =
        variable === 'dense'
          ? COLUMNS.flatMap((col) => rows.map((row) => cellOf(cells, row, col)))
          : rows.flatMap((row) => COLUMNS.map((col) => cellOf(cells, row, col)));
      expect(values.join() === expected.join(), `${variable} in ${name}`).toBe(true);
    }
  }
}

const WEIGHTS = {
  ...{ setCell: 6, setRows: 5, clear: 1, aggregate: 3, fail: 1, addRows: 2, deleteRow: 1, create: 3, use: 4 },
  ...{ drop: 2, promote: 3, undo: 4, redo: 3, save: 1, reopen: 1, check: 1 },
};
const verbs = Object.entries(WEIGHTS).flatMap(([verb, weight]) => Array(weight).fill(verb));

test('edits, MAINTAINs, undos, switches and saves agree with plain copies', { timeout: 600_000 }, () => {
  const move = fc.tuple(fc.constantFrom(...verbs), fc.nat(999), fc.nat(999), fc.nat(999));
  const property = fc.property(fc.array(move, { maxLength: 70, size: 'max' }), (moves) => {
    const session = new Session();
    for (const [verb, ...choices] of moves) session[verb](...choices);
    for (const index of Object.keys(session.state.whatIfs).keys()) session.check(index);
    session.engine.close();
  });
  fc.assert(property, { seed: 2027, numRuns: Number(process.env.PRORATA_RUNS ?? 40) });
});
