// A short cut through the loop of spread-text.ts for its commonest job: a variable that is spread in proportion to
// itself. It stores the same bits, with less to run and far less to compile, as long as every family is
// regular: it hands down all that it has, or is NA throughout. A relay that is not NA has then received, so no flags are
// kept. At the first family that may be anything else, it notes its place in `tally` and gives up.
import type { Siblings } from './siblings.ts';
import { orZero, when } from './trips.ts';

/** The short cut needs a factor above this and below its inverse, and a total above this share of its weights. */
export const MARGIN = 1e-7;

export function scalingText(family: Siblings, marksFilled: boolean): string {
  const cell = (child: string): string => `receipts[(${family.entry('receiptChildren', child)} + column) | 0]`;
  const weigh = (own: (value: string) => string, child: string): string =>
    `${own('basis')} = value = ${cell(child)}; takers |= flag = (value >= lowest) | 0;
    total ${child === '0' ? '' : '+'}= value = ${orZero('value', 'flag')}; squares += value * value;`;
  const store = (own: (value: string) => string, child: string): string =>
    `${cell(child)} = ${own('basis')} * factor + 0;
    ${when(marksFilled, `filled[(step + ${child}) | 0] |= (${own('basis')} >= lowest) | 0;`)}`;
  // One test rules out an amount that is NA, weights that cancel, and a share that overflows. Zero is never stuck.
  const body = `const column = receiptColumns[at], amount = receipts[(parent + column) | 0];
    let total = -0, squares = amount * amount, takers = 0, flag, value;
    ${family.each(weigh)}
    if (((total * amount > squares * margin) | 0) !== (takers | ((amount >= lowest) | 0))) {
      if (amount !== 0) { tally[0] |= handed; tally[1] = index; tally[2] = at; return false; }
      total = 0.5;
    }
    const factor = amount / total;
    ${family.each(store)}
    handed |= takers;`;
  return `${family.head}
    const lowest = settings[3], margin = settings[5], parent = receiptParents[index];
    let handed = 0;
    for (let at = from | 0; at < past; at++) { ${family.declarations} ${body} }
    tally[0] |= handed;`;
}
