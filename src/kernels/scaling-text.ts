// A short cut through the loop of spread-text.ts for its commonest job: a variable that is spread in proportion to
// itself. It stores the same bits, with less to run and far less to compile, as long as every family is regular: it hands
// down all that it has, or is NA throughout. A relay that is not NA has then received, so no flags are kept. At the first
// family that may be anything else, it notes its place in `tally` and gives up.
import type { ColumnText } from './passage.ts';
import type { Siblings } from './siblings.ts';
import { type SpreadShape, wholeSharesText } from './spread-text.ts';
import { orZero, when } from './trips.ts';

/** The short cut needs a factor above this and below its inverse, and a total above this share of its weights. */
export const MARGIN = 1e-7;

const GIVE_UP = '{ tally[0] |= handed; tally[1] = index; tally[2] = at; return false; }';

export function hasShortCut(shape: SpreadShape): boolean {
  const { operator, remainder, isBounded, hasSources, hasLocks, marksGivers, marksSpent } = shape;
  const isPlain = !(remainder || isBounded || hasSources || hasLocks || marksGivers || marksSpent);
  return isPlain && operator === 'PROPORTIONAL' && shape.weighsItself;
}

export function scalingText(family: Siblings, shape: SpreadShape, columnOf: ColumnText): string {
  const { isWhole, marksFilled } = shape;
  const cell = (child: string): string => `receipts[(${family.entry('receiptChildren', child)} + column) | 0]`;
  const weigh = (own: (value: string) => string, child: string): string =>
    `${own('basis')} = value = ${cell(child)}; takers |= flag = (value >= lowest) | 0;
    total ${child === '0' ? '' : '+'}= value = ${orZero('value', 'flag')}; squares += value * value;
    ${when(isWhole, `gross += Math.abs(${own('weight')} = value);`)}`;
  // Either way, a cell that is NA stays so.
  const store = (own: (value: string) => string, child: string): string =>
    `${cell(child)} = ${isWhole ? `${own('share')} + ${own('basis')} * 0` : `${own('basis')} * factor`} + 0;
    ${when(marksFilled, `filled[(step + ${child}) | 0] |= (${own('basis')} >= lowest) | 0;`)}`;
  const divide = (): string =>
    `if (takers === 0) continue;
    if (gross * Math.abs(rest) > Math.abs(total) * roomy) ${GIVE_UP}
    if (Math.abs(rest) > 0) { ${wholeSharesText(family, 'PROPORTIONAL', shape)} }
    else { ${family.each((own) => `${own('share')} = rest;`)} }`;
  // One test rules out an amount that is NA, weights that cancel, and a share that overflows. Zero is never stuck.
  const body = `const column = ${columnOf('receipt')}, rest = receipts[(parent + column) | 0];
    let total = -0, gross = -0, squares = rest * rest, takers = 0, flag, value;
    ${family.each(weigh)}
    if (((total * rest > squares * margin) | 0) !== (takers | ((rest >= lowest) | 0))) {
      if (rest !== 0) ${GIVE_UP}
      total = 0.5;
    }
    ${isWhole ? divide() : 'const factor = rest / total;'}
    ${family.each(store)}
    handed |= takers;`;
  return `${family.head}
    const lowest = settings[3], margin = settings[5], roomy = settings[1] * 0.99, parent = receiptParents[index];
    let handed = 0;
    for (let at = from | 0; at < past; at++) { ${family.declarations} ${body} }
    tally[0] |= handed;`;
}
