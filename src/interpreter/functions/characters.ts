import { INTEGER, isNA, NA, TEXT } from '../../cube/types.ts';
import { convert } from '../expression/convert.ts';
import { compute, derived } from '../expression/expr.ts';
import type { DmlFunction, Family } from '../records.ts';

const JOINCHARS: DmlFunction = {
  name: 'JOINCHARS',
  signature: 'JOINCHARS(expression ...)',
  help: 'Its arguments as one line of text. NA arguments and line breaks are left out.',
  bind(args) {
    const parts = [args.text(), ...args.rest()].map((part) => convert(args.session, part, TEXT));
    return derived(TEXT, parts, () => {
      const texts = parts.map((part) => part.read()).filter((text) => !isNA(text));
      return texts.length > 0 ? texts.join('').replaceAll('\n', '') : NA;
    });
  },
};

const NUMCHARS: DmlFunction = {
  name: 'NUMCHARS',
  signature: 'NUMCHARS(text)',
  help: 'The number of characters in all the lines of a text.',
  bind: (args) => compute(INTEGER, [args.text()], (text: string) => [...text.replaceAll('\n', '')].length),
};

export const characterFunctions: Family = { title: 'Text', functions: [JOINCHARS, NUMCHARS] };
