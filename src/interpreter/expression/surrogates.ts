import { cellName } from '../../cube/dimension.ts';
import type { Surrogate } from '../../cube/surrogate.ts';
import { INTEGER } from '../../cube/types.ts';
import { compute, type Expr } from './expr.ts';
import { dimensionExpr, variableExpr } from './references.ts';

/** The surrogate's name for its dimension's current value. Its type remembers whose name that is. */
export function surrogateExpr(surrogate: Surrogate): Expr {
  const { dimension, values, naming } = surrogate;
  const stored =
    surrogate.type === INTEGER
      ? compute(INTEGER, [dimensionExpr(dimension)], (slot: number) => surrogate.nameOf(slot))
      : variableExpr(values);
  return {
    ...stored,
    type: { ...surrogate.type, naming },
    target: {
      store: (value) => surrogate.store(value),
      name: () => cellName(surrogate.name, [dimension], [dimension.current]),
    },
  };
}
