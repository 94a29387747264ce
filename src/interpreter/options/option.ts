import { BOOLEAN, type Cell, type DataType, INTEGER, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Option } from '../records.ts';
import type { Session } from '../session.ts';

/** A yes-or-no option. Its value is 1 or 0. */
export function switchOption(name: string, initial: boolean, help: string): Option<number> {
  return { name, signature: `${name} = YES | NO`, help, type: BOOLEAN, initial: Number(initial) };
}

export function integerOption(
  name: string,
  initial: number,
  [least, most]: readonly number[],
  help: string,
): Option<number> {
  const accept = (value: number): number => {
    if (value < least || value > most) throw new DmlError(`${name} runs from ${least} to ${most}, not ${value}`);
    return value;
  };
  return { name, signature: `${name} = n`, help, type: INTEGER, initial, accept };
}

export function textOption(name: string, initial: string, help: string): Option<string> {
  return { name, signature: `${name} = 'text'`, help, type: TEXT, initial };
}

/** An option that holds one of some words, in upper case. The first is its initial value. */
export function choiceOption(name: string, choices: readonly string[], help: string): Option<string> {
  const listed = choices.map((choice) => `'${choice}'`).join(' | ');
  const accept = (value: string): string => {
    if (!choices.includes(value.toUpperCase())) throw new DmlError(`${name} is ${listed}, not '${value}'`);
    return value.toUpperCase();
  };
  return { name, signature: `${name} = ${listed}`, help, type: TEXT, initial: choices[0], accept };
}

/** A text option that takes only what `read` can read. */
export function readableOption(
  name: string,
  initial: string,
  read: (text: string) => unknown,
  help: string,
): Option<string> {
  const accept = (text: string): string => {
    read(text);
    return text;
  };
  return { ...textOption(name, initial, help), accept };
}

/** An option that reports something, and cannot be set. */
export function computedOption<Value extends Cell>(
  name: string,
  type: DataType,
  help: string,
  compute: (session: Session) => Value,
): Option<Value> {
  return { name, signature: name, help, type, initial: NA as Value, compute };
}
