import { type DmlError, Interruption } from '../../errors/dml-error.ts';
import type { Visitor } from '../table.ts';

/** The ways to read a large file, quickest first: added up by DuckDB, scanned by DuckDB, and parsed a row at a time. */
const PACES = ['grouped', 'streamed', 'parsed'] as const;

/** A quick scan cannot say what is wrong or where, so after any trouble the next one takes the next slower way. */
export class Pace {
  private allowed = 0;
  private used: number = PACES.length;

  constructor(private readonly slowest: (typeof PACES)[number]) {}

  get allowsDuckdb(): boolean {
    return PACES[this.allowed] !== 'parsed';
  }

  /** The visitor of a scan by DuckDB. */
  over(visitor: Visitor): Visitor {
    this.used = PACES.indexOf('streamed');
    const choose: Visitor['choose'] = (headers) => {
      const request = visitor.choose(headers);
      if (!request.summing || this.allowed > 0) return { ...request, summing: undefined };
      this.used = 0;
      return request;
    };
    return { ...visitor, choose };
  }

  readonly slowDown = (error?: DmlError): boolean => {
    const slowest = PACES.indexOf(this.slowest);
    if (this.used >= slowest || error instanceof Interruption) return false;
    // With no error it is a bad row, which only the slowest way can place.
    [this.allowed, this.used] = [error ? this.used + 1 : slowest, PACES.length];
    return true;
  };
}
