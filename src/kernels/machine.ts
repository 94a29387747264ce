import { availableParallelism } from 'node:os';
import { collectGarbage, isShared, Memory } from './memory.ts';
import { PARALLEL_CELLS, Pool } from './pool.ts';
import { TRANSFER_CHUNK, transferKernel } from './transfer.ts';
import { coolDown } from './warm.ts';

export interface MachineOptions {
  readonly threads?: number;
  /** The most bytes that cells may take. */
  readonly memory?: number;
  readonly interrupt?: Int32Array;
}

/** The memory and the threads of one engine. */
export class Machine {
  readonly pool: Pool;
  readonly memory: Memory;

  constructor({ threads = availableParallelism(), memory, interrupt }: MachineOptions) {
    this.pool = new Pool(threads, interrupt);
    this.memory = new Memory(() => {
      this.pool.collect();
      collectGarbage();
    }, memory);
  }

  filled(length: number, value: number): Float64Array {
    return this.transfer(this.memory.allocate(length), value);
  }

  copyOf(cells: Float64Array): Float64Array {
    return this.transfer(this.memory.allocate(cells.length), cells);
  }

  /** Fills `target` with one value, or with the cells of an array as long. */
  transfer(target: Float64Array, from: Float64Array | number): Float64Array {
    const parallel =
      target.length >= PARALLEL_CELLS && isShared(target) && (typeof from === 'number' || isShared(from));
    this.pool.run(transferKernel, { target, from }, Math.ceil(target.length / TRANSFER_CHUNK), parallel);
    return target;
  }

  close(): void {
    this.pool.close();
    this.memory.dropSpare();
    coolDown();
  }
}
