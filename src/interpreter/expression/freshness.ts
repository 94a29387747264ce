import type { Cell } from '../../cube/types.ts';
import type { Session } from '../session.ts';
import type { Expr } from './expr.ts';

/** Tells whether some expressions may have other values than when it was last asked. */
export class Freshness {
  private readonly sources: { readonly version: number }[];
  /** They depend on nothing but the sources and the scalars, so what was computed from them outlasts a statement. */
  private readonly lasting: boolean;
  /** Locals and options, which have no version, and the values that they had. */
  private readonly scalars: readonly Expr[];
  private values: readonly Cell[] = [];
  private versions = -1;
  private epoch = -1;

  constructor(
    private readonly session: Session,
    exprs: readonly Expr[],
  ) {
    const [parts, sources] = [new Set(exprs), new Set<{ readonly version: number }>()];
    for (const part of parts) {
      for (const inner of part.parts) parts.add(inner);
      for (const dimension of [...part.dimensions, part.type.dimension]) if (dimension) sources.add(dimension.members);
      if (part.variable) sources.add(part.variable);
    }
    this.sources = [...sources];
    this.scalars = [...parts].filter(
      (part) => part.target && !part.pure && part.parts.length + part.dimensions.length === 0,
    );
    this.lasting = [...parts].every(
      (part) => (part.constant || part.pure || this.scalars.includes(part)) && !part.volatile,
    );
  }

  changed(): boolean {
    let versions = 0;
    // A version only ever goes up, so their sum changes when any does.
    for (const { version } of this.sources) versions += version;
    const epoch = this.lasting ? 0 : this.session.epoch;
    const same = this.scalars.every(({ read }, index) => Object.is(read(), this.values[index]));
    if (same && versions === this.versions && epoch === this.epoch) return false;
    if (!same) this.values = this.scalars.map(({ read }) => read());
    this.versions = versions;
    this.epoch = epoch;
    return true;
  }
}
