// Splits a whole number of units by weights, exactly: the result is what arithmetic on fractions would give, with each
// weight taken as the decimal that it prints as. Doubles do the work wherever their error cannot change the outcome.

/** Scratch lists for one family of children, shared by a kernel and this module so that no call boxes a number. */
export interface Family {
  /** The weights of the children that take part. They do not add up to zero. */
  readonly weights: Float64Array;
  readonly shares: Float64Array;
  readonly fractions: Float64Array;
  /** Its one cell holds the units to split, which are not negative. */
  readonly amount: Float64Array;
}

export function familyOf(size: number): Family {
  const [weights, shares, fractions, amount] = [size, size, size, 1].map((length) => new Float64Array(length));
  return { weights, shares, fractions, amount };
}

/** A longer family finds its largest fractions by sorting rather than by counting. */
const COUNTED_FAMILY = 24;

/**
 * Fills `shares` for the first `count` weights. With `cuts`, each share is cut toward zero; otherwise it is rounded
 * down, and the units left go one each to the largest fractions, the first among equals.
 */
export function apportion(family: Family, count: number, cuts: boolean): void {
  const { weights, shares, fractions } = family;
  const amount = family.amount[0];
  let total = 0;
  let gross = 0;
  let wholeWeights = true;
  for (let child = 0; child < count; child++) {
    total += weights[child];
    gross += Math.abs(weights[child]);
    wholeWeights &&= Math.floor(weights[child]) === weights[child];
  }
  const size = Math.abs(total);
  const signed = total < 0 ? -amount : amount;
  // With whole weights and small products, a remainder is exact, and stands for its fraction.
  const isExact = wholeWeights && (amount + 1) * gross < 2 ** 52;
  const doubt = isExact ? 0 : (count + 4) * Number.EPSILON * amount * (gross / size) ** 2;
  let sure = doubt < 0.01;
  let spare = amount;
  for (let child = 0; child < count; child++) {
    const part = (signed * weights[child]) / size;
    const share = cuts ? Math.trunc(part) : Math.floor(part);
    shares[child] = share + 0;
    fractions[child] = isExact ? signed * weights[child] - share * size : part - share;
    spare -= share;
    if (cuts && !isExact && weights[child] !== 0 && Math.abs(part - Math.round(part)) <= doubt) sure = false;
  }
  if (sure && (cuts || spare === 0)) return;
  if (!sure || !(spare > 0 && spare < count) || !topUp(family, count, spare | 0, doubt))
    apportionInIntegers(family, count, cuts);
}

/** Gives out the spare units. Returns false if fractions within `doubt` of each other could change who gets one. */
function topUp({ weights, shares, fractions }: Family, count: number, spare: number, doubt: number): boolean {
  let lowest = Infinity;
  let highest = -Infinity;
  if (count <= COUNTED_FAMILY) {
    for (let child = 0; child < count; child++) {
      const fraction = fractions[child];
      let ahead = 0;
      for (let other = 0; other < child; other++) ahead += +(fractions[other] >= fraction);
      for (let other = child + 1; other < count; other++) ahead += +(fractions[other] > fraction);
      shares[child] += +(ahead < spare);
      if (doubt > 0 && ahead === spare - 1) lowest = fraction;
      if (doubt > 0 && ahead === spare) highest = fraction;
    }
  } else {
    const sorted = fractions.slice(0, count).sort();
    [lowest, highest] = [sorted[count - spare], sorted[count - spare - 1]];
    let ties = sorted.lastIndexOf(lowest) + 1 - (count - spare);
    for (let child = 0; child < count; child++) {
      if (fractions[child] > lowest || (fractions[child] === lowest && ties-- > 0)) shares[child]++;
    }
  }
  if (doubt === 0 || lowest - highest > 2 * doubt) return true;
  // Equal weights tie whatever the error is.
  let tied = Number.NaN;
  for (let child = 0; child < count; child++) {
    if (Math.abs(fractions[child] - lowest) > 4 * doubt) continue;
    if (Number.isNaN(tied)) tied = weights[child];
    else if (weights[child] !== tied) return false;
  }
  return true;
}

function asDecimal(weight: number): { digits: bigint; exponent: number } {
  if (Number.isSafeInteger(weight)) return { digits: BigInt(weight), exponent: 0 };
  const [mantissa, exponent] = weight.toExponential().split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}

function apportionInIntegers({ weights, shares, amount }: Family, count: number, cuts: boolean): void {
  const decimals = Array.from(weights.subarray(0, count), asDecimal);
  const finest = decimals.reduce((least, { exponent }) => Math.min(least, exponent), 0);
  const scaled = decimals.map(({ digits, exponent }) => digits * 10n ** BigInt(exponent - finest));
  const total = scaled.reduce((sum, weight) => sum + weight, 0n);
  const size = total < 0n ? -total : total;
  let spare = BigInt(amount[0]);
  const signed = total < 0n ? -spare : spare;
  const parts = scaled.map((weight) => {
    const borrows = !cuts && (signed * weight) % size < 0n;
    const share = (signed * weight) / size - (borrows ? 1n : 0n);
    spare -= share;
    return { share, remainder: signed * weight - share * size };
  });
  const byFraction = cuts
    ? []
    : parts.toSorted((a, b) => Number(b.remainder > a.remainder) - Number(b.remainder < a.remainder));
  for (const part of byFraction.slice(0, Number(spare))) part.share++;
  for (let child = 0; child < count; child++) shares[child] = Number(parts[child].share);
}
