// What a script can ask about the engine and the machine, and the settings that only Oracle's storage needs.

import { hostname, userInfo } from 'node:os';
import { BOOLEAN, type Cell, INTEGER, LONGINTEGER, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { lazyLibrary } from '../../errors/library.ts';
import { ifPossible } from '../../errors/system.ts';
import { headOf } from '../../language/syntax.ts';
import { sortKeys } from '../../report/sort-keys.ts';
import { reservedWords } from '../commands/names.ts';
import { convert } from '../expression/convert.ts';
import { compute, constant, derived } from '../expression/expr.ts';
import { lastResult } from '../expression/last-result.ts';
import { dimensionExpr } from '../expression/references.ts';
import { NLS_SORT } from '../options/locale.ts';
import { choiceOption, computedOption, integerOption, switchOption } from '../options/option.ts';
import type { Command, DmlFunction, Family } from '../records.ts';

/** Bundles lie one folder below it. */
const manifest = lazyLibrary<{ version: string }>('../package.json');

/** A process may run under a user number that has no name. */
function userName(): Cell {
  return ifPossible(() => userInfo())?.username ?? NA;
}

function fact(name: string, help: string, read: () => Cell): DmlFunction {
  return { name, signature: name, help, bind: () => derived(TEXT, [], read) };
}

const SYSTEM_FACTS: Readonly<Record<string, () => Cell>> = {
  USER: userName,
  OSUSER: userName,
  COSUSER: userName,
  HOSTNAME: hostname,
  CHOSTNAME: hostname,
  PID: () => String(process.pid),
  PROGNAME: () => 'prorata',
};

const SYSINFO: DmlFunction = {
  name: 'SYSINFO',
  signature: `SYSINFO(${Object.keys(SYSTEM_FACTS).join(' | ')})`,
  help: "The operating system's name for the user or the machine, the process number, or the name of this program.",
  example: 'SHOW SYSINFO(HOSTNAME)',
  lacks: 'ROLES, PROFILES, INSTNAME and TERMNAME, which describe a database session',
  bind({ cursor }) {
    cursor.refuse(['ROLES', 'PROFILES', 'INSTNAME', 'TERMNAME'], 'is not supported: there is no database session');
    return derived(TEXT, [], SYSTEM_FACTS[cursor.expect(...Object.keys(SYSTEM_FACTS))]);
  },
};

const RESERVED: DmlFunction = {
  name: 'RESERVED',
  signature: 'RESERVED[(word)]',
  help: 'Whether a word cannot name an object. Alone, it lists all such words, one to a line.',
  example: "SHOW RESERVED('time')",
  bind(args) {
    const { vocabulary } = args.session;
    if (args.more)
      return compute(BOOLEAN, [args.text()], (word: string) =>
        Number(reservedWords(vocabulary).includes(word.toUpperCase())),
      );
    return derived(TEXT, [], () => reservedWords(vocabulary).sort().join('\n'));
  },
};

const NLSSORT: DmlFunction = {
  name: 'NLSSORT',
  signature: "NLSSORT(text ['NLS_SORT = order'])",
  help: "A key, in hexadecimal digits, that sorts as the text does in that order, or else in that of NLS_SORT. Characters that are not Latin come last, by their numbers. The digits are not Oracle's.",
  example: "SHOW NLSSORT('Ärger' 'NLS_SORT = GERMAN') LT NLSSORT('Zeit' 'NLS_SORT = GERMAN')",
  lacks: 'the order XSPANISH',
  bind(args) {
    const keysFor = lastResult((setting) => {
      const [, sort] = /^\s*NLS_SORT\s*=\s*(\w+)\s*$/.exec(setting.toUpperCase()) ?? [];
      if (!sort) throw new DmlError(`the order is written 'NLS_SORT = GERMAN', not '${setting}'`);
      if (sort.startsWith('XSPANISH')) throw new DmlError('XSPANISH is not supported in NLSSORT');
      return sortKeys(NLS_SORT.accept?.(sort, args.session) ?? sort);
    });
    const parts = [
      args.text(),
      args.more ? args.text() : constant(TEXT, `NLS_SORT = ${args.session.option(NLS_SORT)}`),
    ];
    return compute(TEXT, parts, (text: string, setting: string) => keysFor(setting)(text));
  },
};

const VSIZE: DmlFunction = {
  name: 'VSIZE',
  signature: 'VSIZE(expression)',
  help: 'The bytes of a text or a text dimension value in UTF-8, and 8 for any other value, which is what its cell takes.',
  example: "SHOW VSIZE('Köln')",
  bind(args) {
    const value = args.any();
    return (value.type.dimension?.keyType ?? value.type).kind === 'text'
      ? compute(INTEGER, [convert(args.session, value, TEXT)], (text: string) => Buffer.byteLength(text))
      : compute(INTEGER, [value], () => Float64Array.BYTES_PER_ELEMENT);
  },
};

const WRITABLE: DmlFunction = {
  name: 'WRITABLE',
  signature: 'WRITABLE(expression)',
  help: 'Whether it names cells of a variable or a relation, or a valueset. There are no permits, so all these can be written.',
  bind({ binder, cursor, session }) {
    const syntax = cursor.expression();
    const name = headOf(syntax);
    const kind = name && session.catalog.find(name.value)?.kind;
    const answer = Number(kind === 'variable' || kind === 'relation' || kind === 'valueset');
    const hasCells = !kind || kind === 'variable' || kind === 'relation' || kind === 'formula';
    return derived(BOOLEAN, hasCells ? [binder.bind(syntax)] : [], () => answer);
  },
};

const ISSESSION: DmlFunction = {
  name: 'ISSESSION',
  signature: 'ISSESSION([RECURSIVE] dimension)',
  help: 'Whether a dimension value lasts only for the session. None does, since MAINTAIN lacks ADD SESSION.',
  bind(args) {
    if (args.cursor.peek(1)) args.cursor.accept('RECURSIVE');
    return compute(BOOLEAN, [dimensionExpr(args.dimension())], () => 0);
  },
};

const USERID = computedOption('USERID', TEXT, "The operating system's name for the user. It cannot be set.", userName);

const IGNORED = 'It is a storage hint, and changes nothing.';

const LOAD: Command = {
  name: 'LOAD',
  signature: 'LOAD object ...',
  help: 'It is a storage hint, and only checks that the objects exist: all are in memory already.',
  parse(cursor) {
    const names = cursor.names('an object');
    return ({ binder }) => {
      for (const name of names) binder.object(name);
    };
  },
};

export const systemFacts: Family = {
  title: 'System',
  commands: [LOAD],
  functions: [
    fact('EVERSION', 'The name and version of the engine.', () => `Prorata ${manifest().version}`),
    fact('SYSTEM', 'The operating system, such as LINUX, DARWIN or WIN32.', () => process.platform.toUpperCase()),
    SYSINFO,
    RESERVED,
    NLSSORT,
    VSIZE,
    WRITABLE,
    ISSESSION,
  ],
  options: [
    USERID,
    choiceOption('SPARSEINDEX', ['BTREE', 'HASH'], `How Oracle indexes a new composite. ${IGNORED}`),
    switchOption('SESSCACHE', true, `Whether Oracle caches what it computes on reading. ${IGNORED}`),
    {
      ...choiceOption('VARCACHE', ['SESSION', 'NONE'], `Where Oracle keeps what it computes on reading. ${IGNORED}`),
      lacks: "'VARIABLE', since reading a cell never stores it",
    },
    {
      ...integerOption(
        'DEFAULTAWSEGSIZE',
        0,
        [0, Number.MAX_SAFE_INTEGER],
        `The size of a workspace's segments in Oracle. ${IGNORED}`,
      ),
      type: LONGINTEGER,
    },
    switchOption(
      'EXPTRACE',
      false,
      'Whether PRGTRACE follows built-in commands that are written in DML. Here none is.',
    ),
  ],
};
