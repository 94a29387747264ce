import { DmlError } from '../../errors/dml-error.ts';
import type { Command } from '../records.ts';

/** The record of a word that a block gives its meaning. One that is run as a statement is out of place. */
function blockWord(
  name: string,
  signature: string,
  help: string,
  belongs: string,
  ...abbreviations: string[]
): Command {
  const parseRaw = (): never => {
    throw new DmlError(`${name} ${belongs}`);
  };
  return { name, abbreviations, signature, help, parseRaw };
}

const WHOLE = 'must be written out, not substituted with &';

const IF_FORM = 'IF condition\nTHEN statement\n[ELSE statement]';

const SWITCH_FORM = 'SWITCH expression\nDO\n  CASE value:\n    statement ...\n  [DEFAULT:\n    statement ...]\nDOEND';

const DO_FORM = 'DO\n  statement ...\nDOEND';

const LOCAL = 'belongs in a program; elsewhere, use DEFINE';

export const BLOCK_WORDS = [
  blockWord('IF', IF_FORM, 'Runs one statement or the other, and neither if the condition is NA.', WHOLE),
  blockWord('THEN', IF_FORM, 'What IF runs when its condition is YES.', 'must follow an IF'),
  blockWord('ELSE', IF_FORM, 'What IF runs when its condition is NO.', 'must follow the statement of a THEN'),
  blockWord('DO', DO_FORM, 'Makes several statements one, for THEN, ELSE, FOR, WHILE, SWITCH or TEMPSTAT.', WHOLE),
  blockWord('DOEND', DO_FORM, 'Closes a DO.', 'has no DO to close'),
  blockWord(
    'FOR',
    'FOR dimension ...\n  statement',
    'Runs the statement for each combination of values in status, first dimension slowest, with the status narrowed to it. A composite gives only the combinations that it has.',
    WHOLE,
  ),
  blockWord('WHILE', 'WHILE condition\n  statement', 'Runs the statement for as long as the condition is YES.', WHOLE),
  blockWord(
    'SWITCH',
    SWITCH_FORM,
    'Goes to the first CASE that equals the expression, or else to DEFAULT, and runs on from there until BREAK. NA equals NA.',
    WHOLE,
  ),
  blockWord('CASE', SWITCH_FORM, 'A place to which a SWITCH can go.', 'belongs straight inside the DO of a SWITCH'),
  blockWord(
    'TEMPSTAT',
    'TEMPSTAT dimension ...\n  statement',
    'Lets the statement change the status of the dimensions, even in a loop over them, and then puts it back.',
    WHOLE,
  ),
  blockWord('BREAK', 'BREAK', 'Leaves the innermost FOR, WHILE or SWITCH.', 'belongs in a FOR, a WHILE or a SWITCH'),
  blockWord('CONTINUE', 'CONTINUE', 'Starts the next pass of the innermost loop.', 'belongs in a FOR or a WHILE'),
  blockWord(
    'ARGUMENT',
    'ARGUMENT name type | dimension | VALUESET dimension | WORKSHEET',
    "Declares a program's next argument: a local variable that starts with the value given. A WORKSHEET takes any type.",
    LOCAL,
    'ARG',
  ),
  blockWord(
    'VARIABLE',
    'VARIABLE name type | dimension | VALUESET dimension | WORKSHEET',
    'Declares a variable of one cell, or a valueset, that starts as NA in each call of the program.',
    LOCAL,
    'VRB',
    'VAR',
  ),
];
