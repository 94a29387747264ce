// What programs use to look at themselves and at the clock.

import { DECIMAL, LONGINTEGER, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { sleep } from '../../errors/system.ts';
import { parseCellAssignment } from '../assignment.ts';
import { asLines } from '../expression/answer.ts';
import { constant, derived } from '../expression/expr.ts';
import { computedOption } from '../options/option.ts';
import type { Command, DmlFunction, Family } from '../records.ts';
import { ALLCOMPILE, COMPILE, COMPILEMESSAGE } from './compile.ts';
import { COMPILEWARN } from './compile-warning.ts';
import { BADLINE, Calls } from './frames.ts';
import { HIDE, UNHIDE } from './hiding.ts';
import { INFILE } from './infile.ts';
import { PARSE } from './parse.ts';
import { MONITOR, TRACKPRG } from './profile.ts';
import { INF_STOP_ON_ERROR } from './script.ts';

const NAP_MILLISECONDS = 20;

const SLEEP: Command = {
  name: 'SLEEP',
  signature: 'SLEEP seconds',
  help: 'Waits for at least that long.',
  example: 'SLEEP 0.01',
  parse(cursor) {
    const syntax = cursor.expression();
    return ({ binder, machine }) => {
      const seconds = binder.decimal(syntax).read() as number;
      if (!(seconds >= 0)) throw new DmlError('SLEEP needs seconds that are not negative or NA', { place: syntax });
      const end = performance.now() + seconds * 1000;
      for (let left = seconds * 1000; left > 0; left = end - performance.now()) {
        sleep(Math.min(left, NAP_MILLISECONDS));
        machine.pool.poll();
      }
    };
  },
};

const SET1: Command = {
  name: 'SET1',
  signature: 'SET1 target = expression',
  help: 'Stores one value, in the first cell in status.',
  parse: parseCellAssignment,
};

const BACK: DmlFunction = {
  name: 'BACK',
  signature: 'BACK',
  help: 'The names of the running programs, one on each line, innermost first.',
  bind: ({ session }) =>
    derived(TEXT, [], () => {
      const running = session.state(Calls).frames.filter(({ invocation }) => invocation);
      return asLines(running.map(({ name }) => name).reverse());
    }),
};

const WKSDATA: DmlFunction = {
  name: 'WKSDATA',
  signature: 'WKSDATA(local)',
  help: 'The data type of what a WORKSHEET argument or variable holds now.',
  lacks: 'worksheet objects',
  bind(args) {
    const { type } = args.any();
    const name = type.dimension || type.kind === 'text' ? TEXT.name : type.name;
    return constant(TEXT, type.kind === 'na' ? NA : name);
  },
};

export const programTools: Family = {
  title: 'Programs',
  commands: [INFILE, COMPILE, ALLCOMPILE, PARSE, SLEEP, SET1, HIDE, UNHIDE, MONITOR, TRACKPRG],
  functions: [BACK, WKSDATA],
  options: [
    INF_STOP_ON_ERROR,
    COMPILEMESSAGE,
    COMPILEWARN,
    BADLINE,
    computedOption('SECONDS', LONGINTEGER, 'The whole seconds since the start of 1970.', () =>
      Math.floor(Date.now() / 1000),
    ),
    computedOption(
      'DSECONDS',
      DECIMAL,
      'The seconds since the process started, for timing.',
      () => performance.now() / 1000,
    ),
  ],
};
