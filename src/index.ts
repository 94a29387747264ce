export { DmlError } from './errors/dml-error.ts';
export type { Position } from './errors/place.ts';
export { oneLine, printable } from './errors/printable.ts';
export type * from './interpreter/api.ts';
export { check, type Script } from './interpreter/check-scripts.ts';
export { Engine } from './interpreter/engine.ts';
export { quote } from './language/lexer.ts';

// The command line, the REPL and the reference pages use the rest. The package's declarations leave it out.

/** @internal */
export { mayHoldPassword } from './errors/passwords.ts';
/** @internal */
export type { Assistant, Overview } from './interpreter/console/assistant.ts';
/** @internal */
export type { Browser, CellNote } from './interpreter/console/browser.ts';
/** @internal */
export type { Completion } from './interpreter/console/completion.ts';
/** @internal */
export { type Highlight, highlight } from './interpreter/console/highlight.ts';
/** @internal */
export type { Request } from './interpreter/console/requests.ts';
/** @internal */
export { helpTopics, unsupportedNames } from './interpreter/help/language.ts';
/** @internal */
export type { HelpTopic } from './interpreter/help/topics.ts';
/** @internal */
export type { TopicKind, Unsupported } from './interpreter/help/unsupported.ts';
/** @internal */
export { isComplete } from './interpreter/programs/script.ts';
/** @internal */
export { type StarterOptions, starterScript } from './interpreter/tables/starter.ts';
/** @internal */
export type { Role, Span } from './report/pivot-screen.ts';
/** @internal */
export { align, graphemes, shorten, widthOf, wrap } from './report/text.ts';
