// The loop of spread.ts, as text. For each child, `basis` is its weight as stored, `takes` is 1 if it receives a share,
// `weight` is what it counts for in a division, and `share` is what it gets. `rest` is the amount less what is locked.
// Scattered NA costs no branch: a flag picks one of two scratch cells.

import { pick } from './operators.ts';
import type { ColumnText } from './passage.ts';
import type { Siblings } from './siblings.ts';
import type { SpreadMethod } from './spread.ts';
import { orZero, when } from './trips.ts';

/** All that the text depends on. */
export interface SpreadShape extends Omit<SpreadMethod, 'bounds'> {
  readonly isBounded: boolean;
  readonly isWhole: boolean;
  readonly hasSources: boolean;
  readonly hasLocks: boolean;
  /** The weights are the receipts' own cells. */
  readonly weighsItself: boolean;
  readonly marksGivers: boolean;
  readonly marksSpent: boolean;
  readonly marksFilled: boolean;
}

/** The first three are in order of how far a deadlocked amount came. */
export const CAUSES = ['locked', 'no basis', 'zero basis', 'too large'] as const;

const TOO_LARGE = CAUSES.indexOf('too large');

/** Where a family stands among relays, which hand down only what they receive. */
export interface Relaying {
  readonly isRelay: boolean;
  readonly feedsRelays: boolean;
}

/** The same number, which V8 will not try as a 32-bit integer first, only to compile the loop again. */
const double = (value: string): string => `(${value} + -0)`;
const isFree = (basis: string): string => `((Math.abs(${basis}) > most) ^ 1)`;

/** Each cell is its own weight times a factor, so one that is NA may be stored like any other. */
function scales({ weighsItself, operator, fallback, isWhole, isBounded }: SpreadShape): boolean {
  return weighsItself && operator === 'PROPORTIONAL' && !fallback && !isWhole && !isBounded;
}

/** Sets `best` to the child that an operator picks. An NA basis takes part only where NAHANDLE counts it as zero. */
function pickText(family: Siblings, by: string, { naHandling }: SpreadShape): string {
  const sign = by === 'MIN' ? '-' : '';
  const step = (own: (value: string) => string, child: string): string => {
    const takes = by.startsWith('H') ? isFree(own('basis')) : own('takes');
    if (by.endsWith('FIRST')) return `best += (${child} - best) & -(${takes} & (best >>> 31));`;
    if (by.endsWith('LAST')) return `best += (${child} - best) & -${takes};`;
    return `value = ${sign}${orZero(own('basis'))}; flag = (${own('basis')} >= lowest) ^ ${naHandling === 'PREFER' ? 1 : 0};
      if (${takes} === 1 && (best < 0 || value > record || (value === record && flag > favoured))) { best = ${child}; record = value; favoured = flag; }`;
  };
  return `{ let record = 0, favoured = 0; best = -1; ${family.each(step)} }`;
}

/** Whole shares of `units`. Doubles in registers do the usual cases; `apportion` decides any that they leave in doubt. */
function apportionText(family: Siblings, cuts: boolean, weightsAreWhole: boolean): string {
  const { size } = family;
  const call = `amountCell[0] = units; apportion(family, size, ${cuts});`;
  if (size === undefined) return call;
  const pairs = Array.from({ length: size }, (_, later) =>
    Array.from({ length: later }, (_, first) => {
      const [a, b] = [first, later].map((child) => family.local('ahead', child));
      return `flag = (${family.local('fraction', first)} >= ${family.local('fraction', later)}) | 0; ${b} += flag; ${a} += flag ^ 1;`;
    }).join(''),
  );
  return `const divisor = ${double('Math.abs(total)')}, signed = total < 0 ? -0 - units : units;
    let spare = units, odd = -0, near = 0;
    ${when(
      !weightsAreWhole,
      family.each((own) => `odd += ${own('weight')} - Math.floor(${own('weight')});`),
    )}
    const doubt = odd === 0 && (units + 1) * gross < ${2 ** 52} ? 0 : ${(size + 4) * Number.EPSILON} * units * gross * gross / divisor;
    ${family.each((own) => {
      const [weight, share, fraction] = ['weight', 'share', 'fraction'].map(own);
      const isNear = `((Math.abs(${fraction}) <= doubt) | (divisor - Math.abs(${fraction}) <= doubt)) & (Math.abs(${weight}) > 0)`;
      return `value = signed * ${weight}; ${share} = ${double(`Math.${cuts ? 'trunc' : 'floor'}(value / divisor)`)}; ${fraction} = value - ${share} * divisor;
        ${cuts ? `near |= ${isNear};` : `spare -= ${share}; ${own('ahead')} = 0;`}`;
    })}
    ${when(
      !cuts,
      `${pairs.join('')} const extra = spare | 0;
      ${family.each((own) => `${own('share')} += (${own('ahead')} < extra) | 0;`)}
      if (doubt > 0) {
        ${family.each((own) => `fractionList[${own('ahead')} + 1] = ${own('fraction')};`)}
        fractionList[0] = divisor + doubt * 4; fractionList[size + 1] = -doubt * 4;
        near = spare >= 0 && spare <= size ? (fractionList[extra] - fractionList[extra + 1] <= 2 * doubt) | 0 : 1;
      }`,
    )}
    if (doubt > 0 && (near === 1 || doubt > divisor / 100)) {
      ${family.each((own, child) => `weightList[${child}] = ${own('weight')};`)}
      ${call}
      ${family.each((own, child) => `${own('share')} = shareList[${child}];`)}
    }`;
}

export function wholeSharesText(family: Siblings, by: string, shape: SpreadShape): string {
  const { remainder } = shape;
  const giveRemainder = `let left = units;
    ${family.each((own) => `left -= ${own('share')};`)}
    ${pickText(family, remainder ?? '', shape)}
    ${family.each((own, child) => `flag = (best === ${child}) & (Math.abs(left) > 0); ${own('share')} += left * flag; ${own('takes')} |= flag;`)}`;
  return `const units = ${double('Math.abs(rest)')}, sign = rest < 0 ? -1 : 1;
    ${apportionText(family, remainder !== undefined, shape.weighsItself || by !== 'PROPORTIONAL')}
    ${when(remainder && remainder !== 'NONE', giveRemainder)}
    ${family.each((own) => `${own('share')} *= sign;`)}`;
}

/** Sets `takes` and `share` by one operator, and `isStuck` if the amount has nowhere to go. */
function methodText(family: Siblings, by: string, shape: SpreadShape): string {
  const countsNA = (by === 'MIN' || by === 'MAX') && (shape.naHandling ?? 'IGNORE') !== 'IGNORE';
  const isWeight = (basis: string): string => (shape.hasLocks ? `Math.abs(${basis}) <= most` : `${basis} >= lowest`);
  const takes = (basis: string): string =>
    by.startsWith('H') || countsNA ? isFree(basis) : `(${isWeight(basis)}) | 0`;
  const enlist = (own: (value: string) => string): string => `${own('takes')} = ${takes(own('basis'))};`;
  const count = `takers = 0; ${family.each((own) => `takers |= ${takes(own('basis'))};`)}`;
  if (!by.endsWith('EVEN') && by !== 'PROPORTIONAL') {
    const single = `${pickText(family, by, shape)} ${family.each((own, child) => `${own('takes')} = (best === ${child}) | 0;`)}`;
    const shares = family.each((own) => `${own('share')} = rest${when(shape.hasLocks, ` * ${own('takes')}`)};`);
    return `${family.each(enlist)} ${count} ${when(!by.endsWith('COPY'), single)} ${shares} isStuck = takers === 0;`;
  }
  const weigh = (own: (value: string) => string): string => {
    const weight = by === 'PROPORTIONAL' ? orZero(own('basis'), own('takes')) : own('takes');
    return `${enlist(own)} total += ${own('weight')} = ${weight}; gross += Math.abs(${own('weight')});`;
  };
  const times = (factor: string): string =>
    family.each((own) => `${own('share')} = ${own(scales(shape) ? 'basis' : 'weight')} * ${factor};`);
  return `{ let total = -0, gross = -0;
    ${family.each(weigh)}
    isStuck = !(Math.abs(total) > 1e-12 * gross);
    if (isStuck) { ${count} ${times('0')} }
    else { takers = 1; ${shape.isWhole ? wholeSharesText(family, by, shape) : `const factor = rest / total; greatest = gross * Math.abs(factor); ${times('factor')}`} }
  }`;
}

function storeText(family: Siblings, shape: SpreadShape, feedsRelays: boolean): string {
  const reserves = shape.hasLocks && !shape.operator.endsWith('COPY');
  return family.each((own, child) => {
    // A value above a lock that gets no share still gets its locked amount.
    const isAboveLock = `((${own('reserve')} >= lowest) & ((${own('basis')} > most) ^ 1))`;
    return `offset = (${family.entry('receiptChildren', child)} + column) | 0;
      flag = ${own('takes')} ${when(reserves, `| ${isAboveLock}`)};
      value = ${own('share')} + ${when(reserves, `${orZero(own('reserve'))} +`)} 0;
      ${when(!scales(shape), `if (!(Math.abs(value) <= limit)) setback(${TOO_LARGE}, offset, value, NaN);`)}
      ${when(shape.isBounded, 'if (flag & ((value < bounds[4]) | (value > bounds[5]))) value = value < bounds[0] || value > bounds[1] ? -1 / 0 : value < bounds[2] ? bounds[2] : value > bounds[3] ? bounds[3] : value;')}
      receipts[offset] = ${scales(shape) ? 'value' : pick('flag', 'value', 'receipts[offset]')};
      ${when(shape.marksGivers, `givers[offset] = ${pick('flag', 'settings[2]', 'givers[offset]')};`)}
      ${when(feedsRelays, `relayed[(${family.entry('relayRows', child)} + at) | 0] = flag;`)}
      ${when(shape.marksFilled, `if (flag > filled[step + ${child}]) filled[step + ${child}] = 1;`)}`;
  });
}

export function spreadText(
  family: Siblings,
  shape: SpreadShape,
  { isRelay, feedsRelays }: Relaying,
  columnOf: ColumnText,
): string {
  const { operator, fallback, hasSources, hasLocks, isWhole } = shape;
  const reserves = hasLocks && !operator.endsWith('COPY');
  const ownWeight = 'weights[(weightParents[index] + weightColumn) | 0]';
  const weightOf = (child: string): string =>
    shape.weighsItself
      ? `receipts[(${family.entry('receiptChildren', child)} + column) | 0]`
      : `weights[(${family.entry('weightChildren', child)} + weightColumn) | 0]`;
  const amount = hasSources
    ? `const isOwn = !(Math.abs(amount) >= 0);
      if (isOwn) ${isRelay ? 'continue' : `amount = sources[(sourceParents[index] + ${columnOf('source')}) | 0]`};`
    : when(isRelay, 'if (relayed[(relayRow + at) | 0] === 0) continue;');
  // No share can be more than `greatest`, so one test usually clears them all.
  const checkShares = (): string =>
    `if (greatest > limit) { ${family.each((own, child) => `if (Math.abs(${own('share')}) > limit) setback(${TOO_LARGE}, (${family.entry('receiptChildren', child)} + column) | 0, ${own('share')}, NaN);`)} }`;
  const subtract = `let reserved = -0;
    ${family.each((own, child) => `${own('reserve')} = reserves[(${family.entry('reserveChildren', child)} + ${columnOf('reserve')}) | 0]; reserved += ${orZero(own('reserve'))};`)}
    rest -= reserved;
    ${when(!isWhole, 'if (Math.abs(rest) <= 1e-12 * Math.abs(amount)) rest = 0;')}`;
  const body = `
    const column = ${columnOf('receipt')}, weightColumn = ${shape.weighsItself ? 'column' : columnOf('weight')}, own = (parent + column) | 0;
    let amount = receipts[own], value, offset, flag, best, takers, isStuck, greatest = 0;
    ${amount}
    if (!(Math.abs(amount) <= most)) continue;
    ${when(hasLocks, `if (role < 2 && ${ownWeight} > most) continue;`)}
    ${when(hasSources, 'if (role === 3) receipts[own] = NaN;')}
    ${when(hasSources && isWhole, 'if (isOwn) amount = roundHalfAway(amount);')}
    let rest = ${double('amount')};
    ${family.each((own, child) => `${own('basis')} = ${weightOf(child)};`)}
    ${when(reserves, subtract)}
    ${methodText(family, operator, shape)}
    if (isStuck && rest !== 0) {
      const hadTakers = takers;
      ${fallback ? methodText(family, fallback, shape) : ''}
      if (isStuck) {
        takers = 0;
        ${family.each((own) => `takers |= ${isFree(own('basis'))};`)}
        setback(hadTakers + takers, own, rest, ${ownWeight});
        continue;
      }
    }
    ${scales(shape) ? checkShares() : ''}
    ${storeText(family, shape, feedsRelays)}
    handed |= takers;
    ${when(shape.marksSpent, 'if (isOwn && role !== 2) spent[own] = 1;')}`;
  return `${family.head}
    const most = settings[0], lowest = settings[3], limit = settings[1], role = roles[index], parent = receiptParents[index], relayRow = Math.imul(index + 1, settings[4]);
    let handed = 0;
    for (let at = from | 0; at < past; at++) { ${family.declarations} ${body} }
    tally[0] |= handed;`;
}
