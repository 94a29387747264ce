// Texts whose binary order is that of a language. Intl compares but gives no keys, so each character's weights are its
// ranks among the Latin characters.
import { binaryOrder, orderNamed, type TextOrder } from './locales.ts';

/** Characters past this one sort after all that come before it, by their numbers. */
const LAST_RANKED = 0x17f;
/** Spellings that some languages sort as others. */
const EQUIVALENTS = Object.entries({ ß: 'ss', æ: 'ae', œ: 'oe', aa: 'å' });

/** Zero is left to close each level of a key. */
const digitsOf = (weight: number): string => (weight + 1).toString(16).toUpperCase().padStart(6, '0');

function weigher(order: TextOrder): (text: string) => string {
  const sorted = Array.from({ length: LAST_RANKED + 1 }, (_, code) => String.fromCharCode(code)).sort(order);
  const ranks = new Map<string, number>();
  let rank = 0;
  sorted.forEach((character, index) => {
    if (index > 0 && order(sorted[index - 1], character) !== 0) rank++;
    ranks.set(character, rank);
  });
  return (text) => Array.from(text, (one) => digitsOf(ranks.get(one) ?? (one.codePointAt(0) as number))).join('');
}

/** What gives the keys for a value of NLS_SORT that `orderNamed` knows. Letters count first, then accents, then case. */
export function sortKeys(sort: string): (text: string) => string {
  if (sort === 'BINARY') return weigher(binaryOrder);
  const name = sort.replace(/_[AC]I$/, '');
  const levels = name === 'BINARY' ? [sort] : [`${name}_AI`, `${name}_CI`, name];
  const orders = levels.slice(0, levels.indexOf(sort) + 1).map((level) => orderNamed(level) as TextOrder);
  const [byLetter, ...finer] = orders.map(weigher);
  const spellings = EQUIVALENTS.filter(([from, to]) => orders[0](from, to) === 0);
  return (given) => {
    const text = given.normalize();
    const letters = name === 'BINARY' ? text : text.toLowerCase();
    const spelled = spellings.reduce((result, [from, to]) => result.replaceAll(from, to), letters);
    return [byLetter(spelled), ...finer.map((weigh) => weigh(text))].join('000000');
  };
}
