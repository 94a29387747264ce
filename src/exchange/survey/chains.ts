// Which columns of names are the levels of one hierarchy, and which are the codes of others.
import { folded } from '../table.ts';
import type { SampleColumn } from './sample.ts';

/** A column's distinct values, or those of several together, numbered. A blank is 0. */
interface Coding {
  readonly codes: Int32Array;
  readonly count: number;
}

export interface Names extends Coding {
  readonly column: SampleColumn;
  /** Folded, without the blank. */
  readonly values: ReadonlySet<string>;
  readonly blanks: number;
}

export interface Chain {
  /** From the top down. */
  readonly levels: readonly Names[];
  /** Whether only its path tells a value from the others. */
  readonly qualifies: boolean;
  /** How many values its lowest level has. */
  readonly size: number;
}

/** A few names, such as `Other`, may stand under several parents. */
const SHARED_NAMES = 1.25;

function coded<Key>(keys: Iterable<Key>, blank: Key): Coding & { keys: Key[] } {
  const known = new Map([[blank, 0]]);
  const codes = Int32Array.from(keys, (key) => known.get(key) ?? known.set(key, known.size).size - 1);
  return { codes, count: known.size - (codes.includes(0) ? 0 : 1), keys: [...known.keys()].slice(1) };
}

export function namesOf(column: SampleColumn, rows: readonly number[]): Names {
  const { codes, count, keys } = coded(
    rows.map((row) => column.texts[row].toUpperCase()),
    '',
  );
  return { column, codes, count, values: new Set(keys.map(folded)), blanks: codes.filter((code) => code === 0).length };
}

function paired(one: Coding, other: Coding): Coding {
  return coded(
    Float64Array.from(one.codes, (code, row) => code * (other.count + 1) + other.codes[row]),
    0,
  );
}

/** Whether a value of the first always goes with the same value of the second. */
export function determines(one: Coding, other: Coding): boolean {
  return paired(one, other).count === one.count;
}

/** Whether a column holds the codes of the names beside it, as `Agency code` does for `Agency name`. */
export function isCodeOf(code: Names, name: Names): boolean {
  const isCoded = ({ values }: Names): boolean => [...values].every((value) => /^[^ ]*\d[^ ]*$/.test(value));
  if (!isCoded(code) || isCoded(name) || name.blanks > 0) return false;
  const stem = folded(code.column.header).replace(/[ _.-]*(?:CODE|ID|KEY|NO|NR|NUM|NUMBER|NUMMER|#)\.?$/, '');
  if (stem !== '' && folded(name.column.header).startsWith(stem)) return true;
  return code.count === name.count && code.count < code.codes.length && determines(code, name);
}

/** Whether the paths that stop above this level have no children, whose total would take their place. */
function endsCleanly(path: Coding, level: Names): boolean {
  const stopped = new Set(path.codes.filter((_, row) => level.codes[row] === 0));
  return level.codes.every((code, row) => code === 0 || !stopped.has(path.codes[row]));
}

/** Neighbouring columns make a chain where each divides the one above. A column with blanks cannot be at the top. */
export function chainsOf(columns: readonly Names[]): Chain[] {
  const chains: { levels: Names[]; path: Coding }[] = [];
  let previous: Names | undefined;
  for (const names of columns) {
    const chain = chains.at(-1);
    const isNext = chain && previous && chain.levels.includes(previous);
    const path = isNext ? paired(chain.path, names) : names;
    const top = chain?.levels[0] as Names;
    const divides = isNext && path.count > chain.path.count && path.count <= names.count * SHARED_NAMES + names.blanks;
    if (divides && (names.count > top.count || names.blanks > 0) && endsCleanly(chain.path, names)) {
      chain.levels.push(names);
      chain.path = path;
    } else if (
      isNext &&
      top === previous &&
      names.blanks === 0 &&
      names.count < top.count &&
      top.count < top.codes.length &&
      determines(top, names)
    ) {
      chain.levels.unshift(names);
    } else if (names.blanks === 0) chains.push({ levels: [names], path: names });
    previous = names;
  }
  return chains.map(({ levels, path }) => {
    const distinct = new Set(levels.flatMap(({ values }) => [...values]));
    const isTree = levels.every(
      (level, index) => level.blanks === 0 && (index === 0 || determines(level, levels[index - 1])),
    );
    const count = levels.reduce((sum, { values }) => sum + values.size, 0);
    return { levels, size: path.count, qualifies: levels.length > 1 && !(isTree && distinct.size === count) };
  });
}

/** Fills in the leading columns that name a group only in its first row, as an outline does, and returns them. */
export function fillOutline(columns: readonly SampleColumn[], rows: readonly number[]): SampleColumn[] {
  const outline: SampleColumn[] = [];
  for (const column of columns) {
    const { texts } = column;
    const repeats = rows.some((row, index) => texts[row] && texts[row] === texts[rows[index + 1]]);
    if (repeats || texts.findIndex(Boolean) > rows[0]) break;
    for (let row = 1; row < texts.length; row++) texts[row] ||= texts[row - 1];
    outline.push(column);
  }
  return outline;
}
