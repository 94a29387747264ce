// Small, damaging edits to text.
export const ODD_NUMBERS = [
  ...['0', '1', '-1', '2', '3', '0.5', '-0.5', '12', '13', '100', '4001', '65536', '1e-320', '1e15', '1e308', '-1e308'],
  ...['2147483647', '2147483648', '-2147483649', '4294967297', '9007199254740993', '99999999', 'NA'],
];
export const ODD_TEXTS = [
  ...["''", "' '", "'\\n'", "'a\\nb\\n'", "'__proto__'", "'constructor'", "'toString'", "'%'", "'('", "'['", "'\\\\'"],
  ...[
    "'\\'); process.exit(9); //'",
    "'`); process.exit(9); //'",
    "'\\x1b[2J'",
    "'\\x00'",
    "'\\Ud800'",
    "'😀ß'",
    "'$&'",
  ],
  ...["'0'", "'-1'", "'NA'", "'31DEC9999'", "'1000-01-01'", "'<a, b>'", "'<'", "'.'"],
];
const ODD_WORDS = ['__proto__', 'constructor', 'NAME', 'YES', 'TODAY', 'ALL', 'NULL', 'TO', 'DO', 'DOEND', 'END', 'IF'];
const MARKS = [...'()<>,:;&%=+-*/\'"\\\n\r\t!.\0\x1b\u202e\ud800', '**', '-\n', '<>', '()'];
/** Long enough that work which grows with the square of a length does not end in time. */
const STRETCH = 100_000;

const kindOf = (token) => (/^'/.test(token) ? 'text' : /^\d/.test(token) ? 'number' : /^\w/.test(token) ? 'name' : '');

export function mutate(chance, text, neighbours = text) {
  const split = (whole) => whole.match(/'[^'\n]*'|[\w.$]+|\s+|[\s\S]/g) ?? [''];
  const [tokens, pool] = [split(text), split(neighbours)];
  let at = chance.below(tokens.length);
  if (tokens[at].trim() === '' && at > 0) at--;
  const token = tokens[at];
  const odd = { text: ODD_TEXTS, number: ODD_NUMBERS, name: ODD_WORDS, '': MARKS }[kindOf(token)];
  const alike = () => chance.pick(pool.filter((other) => kindOf(other) === kindOf(token))) ?? '';
  const edit = chance.pick([
    ...[alike, alike, alike, () => chance.pick(odd), () => chance.pick(odd)],
    () => '',
    () => `${token} ${token}`,
    () => `${token} ${chance.pick(pool)}`,
    () => chance.pick([...ODD_NUMBERS, ...ODD_TEXTS]),
    () => token + chance.pick(MARKS),
  ]);
  tokens[at] = edit();
  return tokens.join('');
}

export function stretch(chance, text) {
  const at = chance.below(text.length);
  const piece = text.slice(at, at + 1 + chance.below(3));
  return text.slice(0, at) + piece.repeat(STRETCH / (piece.length || 1)) + text.slice(at);
}

export function garble(chance, text) {
  const at = chance.below(text.length + 1);
  const inserted = chance.pick(['', chance.pick(MARKS), String.fromCharCode(32 + chance.below(95))]);
  return text.slice(0, at) + inserted + text.slice(at + chance.below(3));
}
