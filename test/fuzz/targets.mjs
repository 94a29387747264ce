// Each target makes one case from a `Chance`, and passes everything that it tries through `trial.attempt`.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, helpTopics, highlight, isComplete } from '../../dist/index.js';
import { fileOf, valuesIn } from './frames.mjs';
import { garble, mutate, ODD_NUMBERS, ODD_TEXTS, stretch } from './mutation.mjs';
import { Author, MORE_OBJECTS } from './statements.mjs';

const read = (file) => readFileSync(file, 'utf8');
const transcripts = readdirSync('test/transcripts', { recursive: true }).filter((name) => name.endsWith('.dml'));
const transcript = (chance) =>
  read(join('test/transcripts', chance.pick(transcripts.sort()))).replace(/^".*\n| +".*/gm, '');

/** Cuts a script where a user at the prompt would have pressed Enter. */
function entriesOf(script) {
  const entries = [''];
  for (const line of script.split('\n')) {
    entries[entries.length - 1] += `${line}\n`;
    if (entries.at(-1).trim() && isComplete(entries.at(-1))) entries.push('');
  }
  return entries.filter((entry) => entry.trim());
}

function parser(chance, trial) {
  let text = chance.oneIn(2) ? transcript(chance) : new Author(chance).statement();
  for (let edits = 1 + chance.below(4); edits > 0; edits--) text = chance.pick([garble, mutate])(chance, text);
  if (chance.oneIn(10)) text = stretch(chance, text);
  trial.attempt(text, () => {
    isComplete(text);
    highlight(text);
    for (const mistake of check([{ name: 'fuzz', text }])) trial.judge(mistake);
  });
}

/** Whatever state the statements have left, a file that was saved must open. */
function reopen(engine, trial) {
  if (!trial.run(engine, 'UPDATE fuzz')) return;
  const reader = trial.engine();
  if (!trial.run(reader, 'AW ATTACH fuzz')) trial.report(`a saved file does not open: ${trial.failure.message}`);
}

function scripts(chance, trial) {
  const script = transcript(chance);
  const engine = trial.engine();
  if (!/\bAW\b/.test(script)) engine.run('AW CREATE fuzz');
  for (const entry of entriesOf(script)) {
    const changed = chance.oneIn(3) ? mutate(chance, entry, script) : entry;
    if (trial.run(engine, changed)) {
      if (changed !== entry && chance.oneIn(2)) trial.run(engine, 'UNDO');
      else continue;
    }
    if (changed !== entry) trial.run(engine, entry);
  }
  reopen(engine, trial);
}

/** Definitions, status and the cells in status. */
function stateOf(engine) {
  const { dimensions, values } = engine.evaluate('OBJ(DEFINE)');
  const cells = dimensions[0].values.map((name, index) => {
    if (!/^\S+ \S+ (VARIABLE|RELATION|DIMENSION)/.test(values[index])) return null;
    try {
      return engine.evaluate(name);
    } catch (error) {
      return error.message;
    }
  });
  return JSON.stringify([values, cells]);
}

/** These keep what they have finished when they fail. */
const IN_PARTS = /[\n;]|^(ACROSS|FILEREAD|FILEVIEW|INFILE|FOR|WHILE|IF|CALL|AW|SAMPLE)\b/;

function shop(trial) {
  const engine = trial.engine();
  copyFileSync('workspaces/takings.csv', join(trial.directory, 'takings.csv'));
  engine.run(`AW CREATE fuzz\n${read('dml/shop.dml')}${MORE_OBJECTS}`);
  return engine;
}

function statements(chance, trial) {
  const [engine, author] = [shop(trial), new Author(chance)];
  for (let count = 0; count < 40; count++) {
    const statement = author.statement();
    const before = chance.oneIn(8) && !IN_PARTS.test(statement) ? stateOf(engine) : undefined;
    const ran = trial.run(engine, statement);
    if (before && !ran && stateOf(engine) !== before) trial.report('a failed statement changed the workspace');
    // A huge dimension would only make the rest slow.
    if (ran && /^MAINTAIN.*(\d{4}|e\d)/is.test(statement)) trial.run(engine, 'UNDO');
  }
  reopen(engine, trial);
}

const topics = helpTopics().filter(({ name }) => !['SLEEP', 'BROWSE', 'EDIT'].includes(name));
/** A prime, so that a few cases are far apart and many reach every topic. */
const STRIDE = 7919;
const AFTER_AN_OPTION = "REPORT DOWN year cash; SHOW JOINCHARS(TODAY SYSDATE week TO_CHAR(-1.5 'L9D9') 'a' LIKE 'A')";

/** One topic's example with each of its values replaced by each odd one in turn, or an option set to each. */
function extremes(_, trial) {
  const { name, kind, example = '' } = topics[(trial.number * STRIDE) % topics.length];
  const engine = shop(trial);
  const odd = [...ODD_NUMBERS, ...ODD_TEXTS];
  const variants = Array.from(example.matchAll(/'[^']*'|(?<![\w.])-?\d[\d.]*/g), ({ 0: old, index }) =>
    odd.map((value) => example.slice(0, index) + value + example.slice(index + old.length)),
  );
  if (kind === 'option') variants.push(odd.map((value) => `${name} = ${value}; ${AFTER_AN_OPTION}`));
  engine.run('LIMIT store TO 3 4; LIMIT product TO 2');
  for (const dml of variants.flat()) trial.run(/^DEFINE/.test(dml) ? trial.engine() : engine, dml);
}

const SPELLINGS = [
  ...[
    '1,234.50',
    '1.234,50',
    '(900.23)',
    '$5',
    '12%',
    '-1e5',
    '1 000',
    '.5',
    '5-',
    'FF',
    '€ 1,5',
    '999999999999999999',
  ],
  ...[
    '24APR2030',
    '2030-04-24',
    '4/5/30',
    'April 24, 2030',
    '300424',
    'Q1 2030',
    'FY30',
    'W53.04',
    'JAN03',
    '31DEC9999',
  ],
  ...['2030-04-24 17:30:59', '2030-04-24T17:30:00Z', 'Mon 1st Jan 2030', '12:00 PM'],
];
const MODELS = [
  ...['9,999.99', 'FM0G990D00', 'L999MI', '9.9EEEE', 'XXXX', 'RN', '99V9', 'S999PR', 'YYYY-MM-DD HH24:MI:SS', 'J'],
  ...['DD MON RR', 'IYYY IW D', 'DDD "of" YYYY', 'HH AM', '<DD><MTXT><YY>', '<FF>Q<P>', '<WTEXT> <D>/<M>/<YYYY>'],
];
const READERS = [
  ...['SHOW CONVERT(text DECIMAL)', 'SHOW CONVERT(text LONGINTEGER)', 'SHOW CONVERT(text DATE)', 'SHOW ISDATE(text)'],
  ...['SHOW CONVERT(text DATETIME)', 'SHOW TO_NUMBER(text)', 'SHOW TO_NUMBER(text model)', 'SHOW TO_DATE(text)'],
  ...['SHOW TO_DATE(text model)', 'SHOW TO_CHAR(-1234.567 model)', 'SHOW TO_CHAR(SYSDATE model)', 'SHOW text + 1'],
  ...['LIMIT month TO text', 'SHOW ISVALUE(week text)', 'DATEFORMAT = model; SHOW TODAY', 'SHOW ISVALUE(size text)'],
];

function readers(chance, trial) {
  const engine = trial.engine();
  engine.run(`DEFINE month DIMENSION MONTH; DEFINE week DIMENSION WEEK ENDING SUNDAY; MAINTAIN month ADD 'JAN03'
    DEFINE size DIMENSION NUMBER(8, 2); DEFINE amount NUMBER(12, 2); DEFINE day DATETIME; DEFINE weekly DECIMAL <week>`);
  const spoil = (list) => {
    let text = chance.pick(list);
    for (let edits = chance.below(3); edits > 0; edits--) text = garble(chance, text);
    return chance.oneIn(40) ? stretch(chance, text) : text;
  };
  for (let count = 0; count < 5; count++) {
    const [text, model] = [spoil(SPELLINGS), spoil(MODELS)];
    for (const dml of READERS) trial.run(engine, dml, { text, model });
    for (const [name, row] of Object.entries({
      amount: { amount: text },
      day: { day: text },
      weekly: { week: text, weekly: 1 },
    })) {
      trial.attempt(`load ${JSON.stringify(row)}`, () => engine.load(name, [row], { append: true }));
    }
  }
}

const ODD_VALUES = [
  null,
  true,
  0,
  1,
  2,
  7,
  -1,
  0.5,
  15e6,
  2 ** 31 - 1,
  2 ** 53,
  Number.NaN,
  '',
  '__proto__',
  'TEXT',
  [],
  {},
];

/** Every place in a value, as its holder and its key there. */
function placesIn(holder) {
  return Object.keys(holder).flatMap((key) => {
    const inner = holder[key];
    return [
      [holder, key],
      ...(inner && typeof inner === 'object' && !ArrayBuffer.isView(inner) ? placesIn(inner) : []),
    ];
  });
}

let sample;

function workspaces(chance, trial) {
  const [engine, path] = [trial.engine(), join(trial.directory, 'fuzz.aw')];
  if (!sample) {
    engine.run(`AW CREATE fuzz\n${read('test/workspaces/every-kind.dml')}\nUPDATE; AW DETACH fuzz`);
    sample = readFileSync(path);
  }
  const values = valuesIn(sample);
  const [holder, key] = chance.pick(
    chance.oneIn(3)
      ? Object.keys(values)
          .slice(1)
          .map((at) => [values, at])
      : placesIn(values).slice(5),
  );
  const old = holder[key];
  if (old instanceof Uint8Array && old.length >= 8 && !chance.oneIn(8)) {
    const at = 8 * chance.below(Math.floor(old.length / 8));
    if (chance.oneIn(2)) old.writeInt32LE(chance.pick([-1, -2, 0, 1, 2, 1000, 2 ** 31 - 1]), at + 4 * chance.below(2));
    else old.writeDoubleLE(chance.pick([-1, 0.5, 2, 1e9, 1e300, Number.POSITIVE_INFINITY, Number.NaN]), at);
  } else if (Array.isArray(old) && old.length > 0 && chance.oneIn(2)) {
    if (chance.oneIn(2)) old.pop();
    else old.push(chance.pick(old));
  } else holder[key] = chance.pick(ODD_VALUES);
  writeFileSync(path, fileOf(sample, values));
  const change = `" ${key} of ${JSON.stringify(holder === values ? old : holder)?.slice(0, 300)} is ${holder[key]}`;
  if (!trial.run(engine, `AW ATTACH fuzz ${change.replace(/\s/g, ' ').slice(0, 400)}`)) {
    if (engine.status.workspace !== 'SCRATCH') trial.report('a refused file stayed attached');
    return;
  }
  const names = engine.evaluate('NAME').dimensions[0].values;
  const uses = [...names.map((name) => `REPORT ${name}`), 'FULLDSC', "EXPORT ALL TO FILE 'all.dml'"];
  for (const dml of [...uses, ...entriesOf(read('test/workspaces/every-kind-checks.dml'))]) trial.run(engine, dml);
}

export const TARGETS = { parser, scripts, statements, extremes, readers, workspaces };
