// What a script can ask about the engine and the machine, and the settings that only Oracle's storage needs.
import { hostname, userInfo } from 'node:os';
import { BOOLEAN, type Cell, LONGINTEGER, NA, TEXT } from '../../cube/types.ts';
import { lazyLibrary } from '../../errors/library.ts';
import { reservedWords } from '../commands/define.ts';
import { compute, derived } from '../expression/expr.ts';
import { choiceOption, integerOption, switchOption } from '../options/option.ts';
import type { Command, DmlFunction, Family, Option } from '../records.ts';

/** Bundles lie one folder below it. */
const manifest = lazyLibrary<{ version: string }>('../package.json');

/** A process may run under a user number that has no name. */
function userName(): Cell {
  try {
    return userInfo().username;
  } catch {
    return NA;
  }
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

const USERID: Option = {
  name: 'USERID',
  signature: 'USERID',
  help: "The operating system's name for the user. It cannot be set.",
  type: TEXT,
  initial: NA,
  compute: userName,
};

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
