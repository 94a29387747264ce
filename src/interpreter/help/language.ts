// The records as the public API shows them.
import { FAMILIES } from '../families.ts';
import { gapsBeside, type HelpTopic, topicsOf } from './topics.ts';
import type { Unsupported } from './unsupported.ts';

/** Every command, function, option and system property, with its syntax and help. It needs no engine. */
export function helpTopics(): HelpTopic[] {
  return topicsOf(FAMILIES);
}

/** The names of OLAP DML that are not supported, each with the reason. */
export function unsupportedNames(): Unsupported[] {
  return gapsBeside(helpTopics());
}
