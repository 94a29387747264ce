import { styleText } from 'node:util';
import type { Highlight, Role } from '../index.ts';

type Effect = Extract<Parameters<typeof styleText>[0], string>;
export type Look = Role | Highlight['kind'] | 'prompt' | 'hint' | 'notice' | 'error' | 'key';

const EFFECTS: Record<Look, readonly Effect[]> = {
  command: ['bold', 'cyan'],
  keyword: ['cyan'],
  function: ['blue'],
  number: ['magenta'],
  text: ['green'],
  comment: ['dim'],
  prompt: ['bold', 'green'],
  hint: ['dim'],
  notice: ['yellow'],
  error: ['red'],
  key: ['bold'],
  title: ['bold'],
  axis: ['cyan'],
  picked: ['bold', 'underline', 'cyan'],
  total: ['bold'],
  current: ['cyan'],
  cursor: ['inverse'],
  changed: ['yellow'],
  held: ['magenta'],
  empty: ['dim'],
};

/** NO_COLOR asks for no colour, and leaves these. */
const COLOURLESS: readonly Effect[] = ['bold', 'dim', 'underline', 'inverse'];

export function paint(text: string, ...looks: readonly Look[]): string {
  const effects = looks
    .flatMap((look) => EFFECTS[look])
    .filter((effect) => !process.env.NO_COLOR || COLOURLESS.includes(effect));
  return text && effects.length > 0 ? styleText([...new Set(effects)], text, { validateStream: false }) : text;
}
