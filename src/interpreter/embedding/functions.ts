import { BOOLEAN, type Cell, DATETIME, type DataType, DECIMAL, NA_TYPE, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { FunctionOptions, HostType, Value } from '../api.ts';
import { compute } from '../expression/expr.ts';
import { callHost, cellOf, toValue, typeOfValue, unfit } from '../host-values.ts';
import type { DmlFunction } from '../records.ts';

const TYPES = new Map<HostType, DataType>([
  ['number', DECIMAL],
  ['text', TEXT],
  ['boolean', BOOLEAN],
  ['date', DATETIME],
]);

function typeNamed(word: HostType): DataType {
  const type = TYPES.get(word);
  if (!type) throw new DmlError(`a function takes and gives ${[...TYPES.keys()].join(', ')}, not ${word}`);
  return type;
}

/** The record of a function that is written in TypeScript. */
export function hostFunction(
  name: string,
  {
    takes,
    gives,
    help = 'The program that runs this engine provides it.',
    volatile,
  }: FunctionOptions<readonly HostType[], HostType>,
  body: (...values: Value[]) => unknown,
): DmlFunction {
  const [types, resultType] = [takes.map(typeNamed), typeNamed(gives)];
  const call = (...cells: Cell[]): Cell => {
    const result = callHost(name, () => body(...cells.map((cell, index) => toValue(cell, types[index]))));
    const type = typeOfValue(result);
    if (type !== resultType && type !== NA_TYPE) throw unfit(result, `the result of ${name}`, `is not a ${gives}`);
    return cellOf(result as Value);
  };
  return {
    name,
    signature: `${name}(${takes.join(', ')})`,
    help,
    extension: true,
    bind({ binder, cursor }) {
      const parts = types.map((type) => binder.as(cursor.expression(), type));
      return { ...compute(resultType, parts, call), volatile };
    },
  };
}
