// Ways to run one job that several suites share.
import { Engine } from 'prorata';
import { type BatchRun, median, type Row } from './suite.ts';

export interface Library {
  /** Runs the statements, and gives the time of the last. */
  once(statements: string): number;
  /** Runs the statements a few times, and gives the median time of the last of them, leaving out its first run. */
  again(statements: string, runs?: number): number;
  number(expression: string): number;
}

/**
 * Runs `work` on an engine whose journal is on. Its history holds about one step of `cells` cells, so that the arrays of
 * earlier steps come back for reuse, as they do once a long session has filled its history.
 */
export function withLibrary<Result>(setUp: string, cells: number, work: (library: Library) => Result): Result {
  let latest = 0;
  const onStatement = (_: unknown, ms: number): void => {
    latest = ms;
  };
  const engine = new Engine({ undoMemory: cells * 12 + 2 ** 16, onStatement });
  const once = (statements: string): number => {
    engine.run(statements);
    return latest;
  };
  try {
    engine.run(setUp);
    return work({
      once,
      again: (statements, runs = 3) => median(Array.from({ length: runs + 1 }, () => once(statements)).slice(1)),
      number: (expression) => engine.evaluate(expression).values[0] as number,
    });
  } finally {
    engine.close();
  }
}

/** Ten times the size may cost twelve times as much. */
const GROWTH = { peer: 'a tenth of the size', goal: 1 / 12 };

export function timeGrowth(work: string, [small, large]: readonly BatchRun[], statement: string): Row {
  return { work, ms: large.timesOf(statement)[0], peerMs: small.timesOf(statement)[0], ...GROWTH };
}

/** What a run takes beyond what an `idle` one does. */
export function memoryGrowth(work: string, [small, large]: readonly BatchRun[], idle: BatchRun): Row {
  const megabytes = ({ peakBytes }: BatchRun): number => (peakBytes - idle.peakBytes) / 2 ** 20;
  return { work, ms: megabytes(large), peerMs: megabytes(small), unit: 'MB', ...GROWTH };
}

/** The middle and the worst of rows that differ only in their case. With PERF_DETAIL set, it is all of them. */
export function middleAndWorst(work: string, rows: readonly Row[]): Row[] {
  if (process.env.PERF_DETAIL) return rows.map((row) => ({ ...row, work: `${work}: ${row.work}` }));
  const ratio = ({ ms, peerMs = 1 }: Row): number => peerMs / ms;
  const sorted = rows.toSorted((first, second) => ratio(first) - ratio(second));
  return [
    { ...sorted[rows.length >> 1], work: `${work}, the middle of ${rows.length} cases` },
    { ...sorted[0], work: `  the worst: ${sorted[0].work}` },
  ];
}
