import { lazyLibrary } from './library.ts';

const levenshtein = lazyLibrary<typeof import('fastest-levenshtein')>('fastest-levenshtein');

/** A fix that names the candidate closest to a mistyped word, if one is close or starts with it. */
export function didYouMean(word: string, candidates: Iterable<string>, quote = ''): string | undefined {
  const typed = word.toUpperCase();
  let best: string | undefined;
  let bestDistance = typed.length < 4 ? 2 : typed.length < 9 ? 3 : 4;
  let completed: string | undefined;
  for (const candidate of candidates) {
    if (typed.length > 2 && candidate.slice(0, typed.length).toUpperCase() === typed) completed ??= candidate;
    if (Math.abs(candidate.length - typed.length) >= bestDistance) continue;
    const distance = levenshtein().distance(typed, candidate.toUpperCase());
    if (distance < bestDistance && distance < typed.length) [best, bestDistance] = [candidate, distance];
  }
  best ??= completed;
  return best === undefined ? undefined : `Did you mean ${quote}${best}${quote}?`;
}
