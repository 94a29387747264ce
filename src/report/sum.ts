import { type DataType, fromUnits, NA, powerOfTen } from '../cube/types.ts';
import { DmlError } from '../errors/dml-error.ts';

/** A total that skips NA. Exact numbers add as units; others carry what each addition rounds off. */
export class Sum {
  private sum = 0;
  private lost = 0;
  private empty = true;

  constructor(readonly type: DataType) {}

  /** NA until a number has been added. */
  get value(): number {
    return this.empty ? NA : this.sum + this.lost;
  }

  add(cell: number, type: DataType): void {
    if (Number.isNaN(cell)) return;
    const { scale } = this.type;
    const shift = (scale ?? 0) - (type.scale ?? 0);
    const term = shift === 0 ? cell : scale === undefined ? fromUnits(cell, type) : cell * powerOfTen(shift);
    const sum = this.sum + term;
    if (Math.max(Math.abs(sum), Math.abs(term)) > (scale === undefined ? Number.MAX_VALUE : Number.MAX_SAFE_INTEGER)) {
      throw new DmlError('a total in this report is too large for its type', { errorName: 'OVERFLOW' });
    }
    this.lost += Math.abs(this.sum) >= Math.abs(term) ? this.sum - sum + term : term - sum + this.sum;
    this.sum = sum;
    this.empty = false;
  }
}
