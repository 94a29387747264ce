/** What the shell needs of the screen, apart from the rows that it keeps redrawing. */
export interface Terminal {
  readonly width: number;
  readonly height: number;
  /** Adds text above those rows, for good. They are drawn again under it, so tall ones should have gone first. */
  print(text: string): void;
  /** Shows the shell's rows as they are now. Resolves when they are on the screen. */
  redraw(): Promise<void>;
  useAlternateScreen(uses: boolean): void;
  /** Gives the terminal to another program for the length of `work`. */
  lend<Result>(work: () => Result): Result;
  exit(error?: Error): void;
}
