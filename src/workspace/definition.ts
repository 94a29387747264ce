import type { Dimension } from '../cube/dimension.ts';
import { Named } from '../cube/named.ts';
import type { DataType } from '../cube/types.ts';
import type { Source } from '../errors/place.ts';

/** An object whose content is DML text. The interpreter gives the text its meaning when it is used. */
export class Definition extends Named {
  body: Source | undefined;
  /** The command that gave an aggmap its body. */
  mapType: 'AGGMAP' | 'ALLOCMAP' | undefined;

  constructor(
    name: string,
    readonly kind: 'formula' | 'program' | 'model' | 'aggmap',
    /** What a formula or a program gives. */
    readonly type?: DataType,
    readonly dimensions: readonly Dimension[] = [],
  ) {
    super(name);
  }

  override get needs(): readonly Named[] {
    return this.type?.dimension ? [...this.dimensions, this.type.dimension] : this.dimensions;
  }
}
