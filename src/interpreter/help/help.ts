import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { widthOf, wrap } from '../../report/text.ts';
import { withArticle } from '../../workspace/catalog.ts';
import type { Command, Family } from '../records.ts';
import { LSIZE } from '../report/options.ts';
import type { Session } from '../session.ts';
import { gapsBeside, type HelpTopic, isNamed, topicsOf } from './topics.ts';
import { TOPIC_KINDS } from './unsupported.ts';

const MOST_WIDTH = 100;
const LEAST_WIDTH = 20;

/** What does not fit goes on under the line's start, or further in if the line is indented syntax. */
function folded(line: string, width: number): string[] {
  const text = line.trimStart();
  const indent = line.slice(0, line.length - text.length);
  if (widthOf(line) <= width) return [line];
  const hanging = indent === '  ' ? '      ' : indent;
  return wrap(text, Math.max(1, width - hanging.length)).map((part, index) => (index > 0 ? hanging : indent) + part);
}

function indented(text: string): string[] {
  return text.split('\n').map((line) => `  ${line}`);
}

function topicLines({
  name,
  kind,
  family,
  abbreviations,
  signature,
  help,
  example,
  lacks,
  extension,
}: HelpTopic): string[] {
  const traits = [
    kind,
    family,
    ...(abbreviations?.length ? [`also ${abbreviations.join(', ')}`] : []),
    ...(extension ? ['not in Oracle'] : []),
  ];
  return [
    `${name} (${traits.join('; ')})`,
    ...indented(signature),
    '',
    help,
    ...(lacks ? [`Not supported: ${lacks}.`] : []),
    ...(example ? ['', 'Example:', ...indented(example)] : []),
  ];
}

function familyLines(title: string, topics: readonly HelpTopic[]): string[] {
  const lists = TOPIC_KINDS.flatMap((kind) => {
    const names = topics.filter((topic) => topic.family === title && topic.kind === kind).map(({ name }) => name);
    const heading = kind === 'property' ? 'properties' : `${kind}s`;
    return names.length > 0 ? [`  ${heading}:`, `    ${names.sort().join(' ')}`] : [];
  });
  return [title, ...lists];
}

function overview(titles: readonly string[], topics: readonly HelpTopic[], width: number): string[] {
  const column = Math.max(...titles.map(({ length }) => length)) + 2;
  const rows = titles.map((title) => {
    const names = new Set(topics.filter(({ family }) => family === title).map(({ name }) => name));
    if (width < column + LEAST_WIDTH) return title;
    const [first, more] = wrap([...names].join(' '), width - column - 4);
    return `${title.padEnd(column)}${first}${more ? ' ...' : ''}`;
  });
  return [...rows, '', 'HELP and a name, as in HELP LIMIT, explains it. HELP and a heading lists its names.'];
}

/** Everything that goes by a name, as paragraphs. */
function entriesFor(
  { catalog }: Session,
  words: string,
  titles: readonly string[],
  topics: readonly HelpTopic[],
): string[][] {
  const object = catalog.find(words);
  return [
    ...topics.filter((topic) => isNamed(topic, words)).map(topicLines),
    ...titles.filter((title) => title.toUpperCase() === words).map((title) => familyLines(title, topics)),
    ...gapsBeside(topics)
      .filter(({ name }) => name === words)
      .map(({ name, kind, reason, instead = '' }) => [`The ${name} ${kind} is not supported: ${reason}. ${instead}`]),
    ...(object ? [[`${object.name} is ${withArticle(object.kind)} of yours. ${object.description ?? ''}`]] : []),
  ];
}

function noHelp(words: string, titles: readonly string[], topics: readonly HelpTopic[], place: Place): DmlError {
  const mentions = topics.filter(({ name, signature, help }) =>
    `${name} ${signature} ${help}`.toUpperCase().includes(words),
  );
  const names = [...new Set(mentions.map(({ name }) => name))];
  const fixes = [
    didYouMean(words, [...topics.map(({ name }) => name), ...titles]),
    names.length > 0 &&
      `It is mentioned under ${names.slice(0, 12).join(', ')}${names.length > 12 ? ' and others' : ''}.`,
  ];
  const fix = fixes.filter(Boolean).join(' ') || 'HELP alone lists the topics.';
  return new DmlError(`there is no help on ${words}`, { place, fix });
}

const HELP: Command = {
  name: 'HELP',
  signature: 'HELP [name | heading]',
  help: 'Explains a command, function, option or property, or lists the names under a heading. Alone, it lists the headings.',
  example: 'HELP ALLOCATE\nHELP time series',
  extension: true,
  parseRaw({ tokens }) {
    const asked = tokens.slice(1);
    const words = asked.map(({ value }) => value.toUpperCase());
    return (session) => {
      const topics = topicsOf(session.vocabulary.families);
      const titles = [...new Set(topics.map(({ family }) => family))];
      const width = Math.max(LEAST_WIDTH, Math.min(MOST_WIDTH, session.option(LSIZE)));
      // HELP AW ATTACH and HELP TOTAL() are about their first word.
      const found = [words.join(' '), words[0]].map((name) => (name ? entriesFor(session, name, titles, topics) : []));
      const entries = words.length === 0 ? [overview(titles, topics, width)] : found.find(({ length }) => length > 0);
      if (!entries) throw noHelp(words.join(' '), titles, topics, asked[0]);
      const lines = entries.flatMap((own, index) => (index > 0 ? ['', ...own] : own));
      for (const line of lines.flatMap((line) => folded(line.trimEnd(), width))) session.print(line);
    };
  },
};

export const helpCommands: Family = { title: 'Basics', commands: [HELP] };
