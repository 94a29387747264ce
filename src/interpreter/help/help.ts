import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { withArticle } from '../../workspace/catalog.ts';
import type { Command, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { gapsBeside, type HelpTopic, isNamed, topicsOf } from './topics.ts';
import { TOPIC_KINDS } from './unsupported.ts';

const WIDTH = 80;

function wrapped(text: string, indent = ''): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${WIDTH - indent.length - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return lines.map((line) => indent + line.trimEnd());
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
    ...(abbreviations ? [`also ${abbreviations.join(', ')}`] : []),
    ...(extension ? ['not in Oracle'] : []),
  ];
  return [
    `${name} (${traits.join('; ')})`,
    ...indented(signature),
    '',
    ...wrapped(help),
    ...(lacks ? wrapped(`Not supported: ${lacks.replace(/\.$/, '')}.`) : []),
    ...(example ? ['', 'Example:', ...indented(example)] : []),
  ];
}

function familyLines(title: string, topics: readonly HelpTopic[]): string[] {
  const lists = TOPIC_KINDS.flatMap((kind) => {
    const names = topics.filter((topic) => topic.family === title && topic.kind === kind).map(({ name }) => name);
    const heading = kind === 'property' ? 'properties' : `${kind}s`;
    return names.length > 0 ? [`  ${heading}:`, ...wrapped(names.sort().join(' '), '    ')] : [];
  });
  return [title, ...lists];
}

function overview(titles: readonly string[], topics: readonly HelpTopic[]): string[] {
  const column = Math.max(...titles.map(({ length }) => length)) + 2;
  const rows = titles.map((title) => {
    const names = new Set(topics.filter(({ family }) => family === title).map(({ name }) => name));
    const [first, more] = wrapped([...names].join(' '), ' '.repeat(column + 4));
    return `${title.padEnd(column)}${first.trim()}${more ? ' ...' : ''}`;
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
      .map(({ name, kind, reason, instead = '' }) =>
        wrapped(`The ${name} ${kind} is not supported: ${reason}. ${instead}`),
      ),
    ...(object ? [wrapped(`${object.name} is ${withArticle(object.kind)} of yours. ${object.description ?? ''}`)] : []),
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
      // HELP AW ATTACH and HELP TOTAL() are about their first word.
      const found = [words.join(' '), words[0]].map((name) => (name ? entriesFor(session, name, titles, topics) : []));
      const entries = words.length === 0 ? [overview(titles, topics)] : found.find(({ length }) => length > 0);
      if (!entries) throw noHelp(words.join(' '), titles, topics, asked[0]);
      for (const line of entries.flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines))) session.print(line);
    };
  },
};

export const helpCommands: Family = { title: 'Basics', commands: [HELP] };
