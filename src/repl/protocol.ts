// What the screen's thread and the engine's thread share.
import type { CellNote, Completion, Overview, Progress, Request, Span } from '../index.ts';

/** The cells of the shared Int32Array. */
export const INTERRUPT = 0;
/** Characters that have been printed and not yet shown. The engine waits while they are too many. */
export const UNSHOWN = 1;
/** 1 while the user has had enough of the output. */
export const SKIPPING = 2;
export const SIGNAL_COUNT = 3;

export interface Settings {
  readonly directory?: string;
  readonly threads?: number;
}

export interface Failure {
  /** With its place and fix. */
  readonly description: string;
  readonly message: string;
  readonly interrupted: boolean;
}

export interface Outcome {
  readonly failure?: Failure;
  readonly requests: (Exclude<Request, { kind: 'browse' }> | { readonly kind: 'browse' })[];
  readonly overview: Overview;
}

export type Side = 'down' | 'across' | 'pages';

export type GridAction =
  | { readonly kind: 'move'; readonly side: Side; readonly by: number; readonly screens?: boolean }
  | { readonly kind: 'pick' | 'turn'; readonly by: number }
  | { readonly kind: 'place' | 'fold'; readonly side: Side }
  | { readonly kind: 'edit' | 'find'; readonly text: string }
  | { readonly kind: 'draw' | 'transpose' | 'fold all' | 'hold' | 'explain' | 'undo' | 'redo' };

export interface GridFrame {
  readonly lines: Span[][];
  readonly note: CellNote;
  /** The name of the picked dimension. */
  readonly picked: string;
  readonly position: string;
  /** The statement that the action ran, if it changed anything. */
  readonly statement?: string;
  readonly printed: string;
  readonly failure?: Failure;
  readonly overview: Overview;
}

/** What the engine's thread does on request. */
export interface Service {
  open(file: string | undefined, write?: boolean): Pick<Outcome, 'failure' | 'overview'>;
  run(text: string, width: number): Outcome;
  complete(text: string): Completion;
  grid(action: GridAction, width: number, height: number): GridFrame;
  prepareEdit(): void;
  close(): void;
}

export type Call = { [Name in keyof Service]: { name: Name; args: Parameters<Service[Name]> } }[keyof Service];

export type Report =
  | { readonly kind: 'output' | 'notice'; readonly text: string }
  | { readonly kind: 'progress'; readonly progress: Progress }
  | { readonly kind: 'answer'; readonly value?: unknown; readonly problem?: string };
