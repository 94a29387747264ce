import type { Family } from '../records.ts';
import { AGGREGATED } from './aggregated.ts';
import { ASSERT } from './assert.ts';
import { AW, AWWAITTIME, COMMIT, UPDATE } from './aw.ts';
import { AW_FUNCTION, THIS_AW } from './aw-function.ts';
import { EXPLAIN } from './explain.ts';
import { GOALSEEK } from './goal-seek.ts';
import { INWHATIF } from './in-what-if.ts';
import { REDO, UNDO } from './undo.ts';
import { WHATIF } from './what-if.ts';

export const workspaceFamily: Family = {
  title: 'Workspaces',
  commands: [AW, UPDATE, COMMIT, AGGREGATED],
  functions: [AW_FUNCTION],
  options: [AWWAITTIME, THIS_AW],
};

export const whatIfFamily: Family = {
  title: 'What-if analysis',
  commands: [WHATIF, UNDO, REDO, EXPLAIN, GOALSEEK, ASSERT],
  functions: [INWHATIF],
};
