import type { Suite } from './suite.ts';
import { batchRun } from './suites/batch-run.ts';
import { browse } from './suites/browse.ts';
import { budget, largeBudget, smallBudget } from './suites/budget.ts';
import { dimensions } from './suites/dimensions.ts';
import { models } from './suites/models.ts';
import { nightly, smallNightly } from './suites/nightly.ts';
import { periods } from './suites/periods.ts';
import { planning } from './suites/planning.ts';
import { programs } from './suites/programs.ts';
import { reports } from './suites/reports.ts';
import { series } from './suites/series.ts';
import { shapes } from './suites/shapes.ts';
import { smallSparse, sparse } from './suites/sparse.ts';
import { startUp } from './suites/start-up.ts';
import { status } from './suites/status.ts';
import { tables } from './suites/tables.ts';
import { largeWorkspace, workspaces } from './suites/workspaces.ts';

export const SUITES: readonly Suite[] = [
  // In the order of the table. Starting a process takes longer once this one has grown, so that comes first.
  startUp,
  budget,
  smallBudget,
  largeBudget,
  batchRun,
  planning,
  shapes,
  workspaces,
  largeWorkspace,
  dimensions,
  programs,
  reports,
  browse,
  status,
  series,
  periods,
  tables,
  models,
  smallSparse,
  sparse,
  smallNightly,
  nightly,
];
