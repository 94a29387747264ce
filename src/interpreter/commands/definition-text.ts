// An object's definition as the DML that makes it again.

import { civilDate } from '../../cube/calendar.ts';
import { Composite } from '../../cube/composite.ts';
import { Concat } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { MONTH_NAMES } from '../../cube/date-style.ts';
import { Dimension } from '../../cube/dimension.ts';
import type { Named, Property } from '../../cube/named.ts';
import { namesOf } from '../../cube/named.ts';
import { countsMonths, lastDayOf, type PeriodKind } from '../../cube/periods.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { DATE, type DataType, ID, isNA, isWhole, typeName } from '../../cube/types.ts';
import { Valueset } from '../../cube/valueset.ts';
import { type Axis, Variable } from '../../cube/variable.ts';
import { quote } from '../../language/lexer.ts';
import { formatNumber, PLAIN } from '../../report/number.ts';
import { Definition } from '../../workspace/definition.ts';

export function axisText(axis: Axis): string {
  return axis instanceof Composite ? `${axis.name || 'SPARSE'} <${namesOf(axis.bases).join(' ')}>` : axis.name;
}

function listText(axes: readonly Axis[]): string {
  return axes.length > 0 ? `<${axes.map(axisText).join(' ')}>` : '';
}

/** The width that the definition gave, if it gave one. */
export function declaredWidth({ name, width }: DataType): number | undefined {
  return name === ID.name ? undefined : width;
}

function widthText(type: DataType): string {
  return declaredWidth(type) ? `WIDTH ${type.width}` : '';
}

/** A phase is written as a whole date with a named month, which reads the same under every DATEORDER. */
export function periodText(kind: PeriodKind): string {
  const unit = kind.multiple > 1 ? `${kind.multiple} ${kind.unit}` : kind.unit;
  if (kind.phase === 0 && (countsMonths(kind) || kind.multiple === 1)) return unit;
  if (countsMonths(kind)) return `${unit} ENDING ${MONTH_NAMES[kind.phase - 1]}`;
  const { year, month, day } = civilDate(lastDayOf(kind, 0));
  return `${unit} ENDING '${String(day).padStart(2, '0')}${MONTH_NAMES[month - 1].slice(0, 3)}${year}'`;
}

function dimensionClauses(dimension: Dimension): string[] {
  if (dimension.origin !== dimension) return ['ALIASOF', dimension.origin.name];
  if (dimension instanceof Concat)
    return [`CONCAT(${namesOf(dimension.bases).join(' ')})`, dimension.unique ? 'UNIQUE' : ''];
  if (dimension instanceof Conjoint) return [listText(dimension.bases)];
  if (dimension instanceof TimeDimension) return [periodText(dimension.periods)];
  return [typeName(dimension.keyType), widthText(dimension.keyType)];
}

function clausesOf(object: Named): string[] {
  if (object instanceof Dimension) return dimensionClauses(object);
  if (object instanceof Variable) return [typeName(object.type), listText(object.axes), widthText(object.type)];
  if (object instanceof Composite) return [listText(object.bases)];
  if (object instanceof Valueset) return [object.dimension.name, listText(object.dimensions)];
  if (object instanceof Surrogate) return [object.dimension.name, typeName(object.type), widthText(object.type)];
  const { kind, type, dimensions } = object as Definition;
  // Without the brackets, a formula's dimension would be read as its expression.
  return [type ? typeName(type) : '', listText(dimensions) || (kind === 'formula' && type?.dimension ? '<>' : '')];
}

/** What follows `DEFINE name`. */
export function headingOf(object: Named): string {
  const closing = [object.temporary ? 'TEMP' : '', object.sessionOnly ? 'SESSION' : ''];
  return [object.kind.toUpperCase(), ...clausesOf(object), ...closing].filter(Boolean).join(' ');
}

/** A description as it was typed, unless it would then read differently. */
function descriptionText(text: string): string {
  const lines = text.split('\n');
  const plain = lines.every((line) => line !== '' && !/[;"=\p{Cc}]|^[&\s]|[-\s]$/u.test(line));
  return plain ? lines.join(' -\n') : `&(${quote(text)})`;
}

/** A value other than a dimension's, as an expression that gives exactly it. */
export function literalOf({ type, value }: Property): string {
  if (typeof value === 'string') return quote(value);
  if (isNA(value)) return 'NA';
  if (type.kind === 'boolean') return value ? 'YES' : 'NO';
  if (type.kind === 'number') {
    const digits = type.scale === undefined ? String(value) : formatNumber(value, type, PLAIN);
    const text = isWhole(type) || /[.e]/.test(digits) ? digits : `${digits}.0`;
    return value < 0 ? `(${text})` : text;
  }
  const { year, month, day } = civilDate(value);
  const date = `MAKEDATE(${year} ${month} ${day})`;
  return type === DATE ? date : `CONVERT(${date} DATETIME) + ${value - Math.floor(value)}`;
}

function bodyLines({ kind, body, mapType }: Definition): string[] {
  if (!body) return [];
  if (kind === 'formula') return [`EQ ${body.text}`];
  return [mapType ?? kind.toUpperCase(), ...(body.text ? [body.text] : []), 'END'];
}

/** The property that HIDE sets. */
export const HIDDEN = '$HIDDEN';

export function isHidden({ properties }: Named): boolean {
  return properties.has(HIDDEN);
}

/** A definition as it may be shown. */
export function visibleDefinition(object: Named, full: boolean): string {
  return definitionOf(object, full, !isHidden(object));
}

/** The statements that define an object again, without its data. `full` adds its properties. */
export function definitionOf(object: Named, full = true, withBody = true): string {
  const lines = [`DEFINE ${object.name} ${headingOf(object)}`];
  if (object.description !== undefined) lines.push(`LD ${descriptionText(object.description)}`);
  if (object instanceof TimeDimension && object.vnf !== undefined) lines.push(`VNF ${quote(object.vnf)}`);
  if (object instanceof Definition && withBody) lines.push(...bodyLines(object));
  if (object instanceof Variable && object.preferred)
    lines.push(`RELATION ${object.dimensions[0].name} ${object.name}`);
  for (const name of full ? [...object.properties.keys()].sort() : []) {
    lines.push(`PROPERTY ${quote(name)} ${literalOf(object.properties.get(name) as Property)}`);
  }
  return lines.join('\n');
}
