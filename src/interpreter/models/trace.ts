import { type Coverage, Space } from '../../cube/space.ts';
import { fromUnits, isNA } from '../../cube/types.ts';
import type { Block } from '../../planning/model-order.ts';
import { display } from '../expression/display.ts';
import type { Target } from '../expression/expr.ts';
import type { Session } from '../session.ts';
import { listedBlocks, overDimensions } from './blocks.ts';
import type { CompiledModel, Equation } from './compile.ts';

/** What MODTRACE prints. */
export class Trace {
  private readonly blocks: Block[];

  constructor(
    private readonly session: Session,
    private readonly model: CompiledModel,
  ) {
    this.blocks = listedBlocks(model.root);
  }

  say(text: string): void {
    this.session.trace(`(MOD= ${this.model.chain[0].name}) ${text}`);
  }

  around(block: Block, work: () => void): void {
    const number = this.blocks.indexOf(block) + 1;
    if (number > 0) this.say(`BLOCK ${number}: ${overDimensions(block.kind, block.dimensions)}`);
    work();
    if (number > 0) this.say(`END BLOCK ${number}`);
  }

  results({ destination, across }: Equation, cover: Coverage, iteration?: number): void {
    const { session } = this;
    const { type, dimensions, target } = destination;
    Space.of(dimensions, cover, across ? [across] : []).forEach(session.machine.pool, () => {
      const cell = destination.read();
      const isNumber = type.kind === 'number' && !isNA(cell);
      const text = isNumber ? Number(fromUnits(cell as number, type).toPrecision(14)) : display(session, cell, type);
      this.say(`${(target as Target).name()}${iteration ? ` ITER ${iteration}` : ''} = ${text}`);
    });
  }
}
