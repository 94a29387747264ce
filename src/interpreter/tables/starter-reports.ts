// The reports with which a starter script ends.
import { quote } from '../../language/lexer.ts';

export interface ModelDimension {
  readonly name: string;
  /** It has a `total` at its top, is a time to `sum` over, goes `across` the file, or has values to keep `apart`. */
  readonly role: 'total' | 'sum' | 'across' | 'apart';
  readonly size: number;
  /** Of the longest name that a report shows. */
  readonly width: number;
  readonly isTime?: boolean;
  readonly top?: string;
  /** How many values stand right under the top. */
  readonly children?: number;
}

interface ModelVariable {
  readonly name: string;
  readonly title: string;
  /** Whether it has the dimension that goes across. */
  readonly isWide: boolean;
  /** No total is larger. */
  readonly largest: number;
  readonly places: number;
}

export interface Model {
  readonly dimensions: readonly ModelDimension[];
  readonly variables: readonly ModelVariable[];
}

const MOST_ROWS = 40;
const MOST_COLUMNS = 12;
const LATEST_COLUMNS = 5;
const WIDEST_LABEL = 50;

/** Each dimension that is not shown is summed over its status, which is its top alone where it has one. */
function report(variables: readonly ModelVariable[], shown: readonly ModelDimension[]): string[] {
  const [down, across] = shown;
  const items = variables.map(({ name, title, isWide, largest, places }) => {
    const kept = shown.filter(({ role }) => isWide || role !== 'across').map((dimension) => dimension.name);
    const digits = Math.floor(Math.log10(largest)) + 1;
    const width = Math.max(10, Math.ceil(digits * (4 / 3)) + Math.max(places, 2) + 2, Math.min(across?.width ?? 0, 16));
    const total = `TOTAL(${[name, ...kept].join(' ')})`;
    return `W ${width}${places > 2 ? ` DECIMAL ${places}` : ''} HEADING ${quote(title)} ${total}`;
  });
  const rows = down ? `W ${Math.min(Math.max(down.width, 10), WIDEST_LABEL)} DOWN ${down.name}` : '';
  const grouped = across && items.length > 1 ? [`<${items[0]}`, ...items.slice(1, -1), `${items.at(-1)}>`] : items;
  return ['REPORT', rows, across ? `ACROSS ${across.name}:` : '', ...grouped];
}

/** Statements, each in parts: the grand totals, and then one breakdown for each dimension that has a total. */
export function reportLines({ dimensions, variables }: Model): string[][] {
  const having = (role: ModelDimension['role']): ModelDimension[] => dimensions.filter((each) => each.role === role);
  const [totalled, apart, across] = [having('total'), having('apart'), having('across')];
  const groups = [true, false].map((isWide) => variables.filter((variable) => variable.isWide === isWide));
  const reports = (shown: readonly ModelDimension[]): string[][] => {
    const fitting = [shown, shown.filter(({ role }) => role !== 'across')];
    return groups.flatMap((group, index) => (group.length > 0 ? [report(group, fitting[index])] : []));
  };
  const toTop = ({ name, top = '' }: ModelDimension): string[] => [`LIMIT ${name} TO ${quote(top)}`];
  const lines = [
    ['LSIZE = 120'],
    ...totalled.map(toTop),
    ...reports([
      ...apart.filter(({ size }) => size > MOST_COLUMNS),
      ...having('sum'),
      ...apart.filter(({ size }) => size <= MOST_COLUMNS),
      ...across,
    ]),
  ];
  if (totalled.length === 0 && having('sum').length > 0) lines.push(...reports([...apart, ...across]));
  if (apart.some(({ size }) => size > MOST_COLUMNS)) return lines;
  for (const { name, size } of across) {
    if (size > MOST_COLUMNS && totalled.length > 0)
      lines.push([`LIMIT ${name} TO LAST ${LATEST_COLUMNS}   " or those that you want to see`]);
  }
  for (const dimension of totalled) {
    const { name, children = 0 } = dimension;
    const isLong = children > MOST_ROWS;
    const limits = [[`LIMIT ${name} ADD CHILDREN USING ${name}.parent`]];
    if (isLong)
      limits.push([`LIMIT ${name} KEEP FIRST ${MOST_ROWS / 2 + 1}   " the total, and the first few of ${children}`]);
    lines.push([''], ...limits, ...reports([dimension, ...across, ...apart]), toTop(dimension));
  }
  return totalled.length > 0 ? lines.slice(0, -1) : lines;
}
