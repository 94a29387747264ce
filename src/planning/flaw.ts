/** Thrown from the maths of one series, which knows no names. Whoever cut out the series names the cell. */
export class Flaw {
  constructor(
    readonly message: string,
    /** The position in the series. */
    readonly index: number,
  ) {}
}
