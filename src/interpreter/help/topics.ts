import type { Family, Topic } from '../records.ts';
import { listGaps, type TopicKind, type Unsupported } from './unsupported.ts';

/** A record as plain data. */
export interface HelpTopic extends Topic {
  readonly kind: TopicKind;
  /** The title of its family. */
  readonly family: string;
}

/** In the order of the families. */
export function topicsOf(families: readonly Family[]): HelpTopic[] {
  return families.flatMap(({ title, commands, functions, options, properties }) => {
    const byKind = { command: commands, function: functions, option: options, property: properties };
    return (Object.entries(byKind) as [TopicKind, readonly Topic[] | undefined][]).flatMap(([kind, records = []]) =>
      records.map(({ name, abbreviations, signature, help, example, lacks, extension }) => {
        return { kind, family: title, name, abbreviations, signature, help, example, lacks, extension };
      }),
    );
  });
}

export function isNamed({ name, abbreviations }: Topic, word: string): boolean {
  return name === word || abbreviations?.includes(word) === true;
}

/** The table of unsupported names, less any for which there is a record. */
export function gapsBeside(topics: readonly HelpTopic[]): Unsupported[] {
  return listGaps().filter(({ name, kind }) => !topics.some((topic) => topic.kind === kind && isNamed(topic, name)));
}
