export { DmlError } from './errors/dml-error.ts';
export type { Position } from './errors/place.ts';
export { check, type Script } from './interpreter/check-scripts.ts';
export { Engine, type EngineOptions, type Evaluation, type Parameters } from './interpreter/engine.ts';
export type { Value } from './interpreter/host-values.ts';
export { isComplete } from './interpreter/programs/script.ts';
export type { Progress } from './interpreter/session.ts';
export type { EngineStatus } from './interpreter/workspaces/state.ts';
export { printable } from './report/printable.ts';
