// Which words of a statement must name objects. Keywords are not reserved, so any word that some record shows is let by.

import { Dimension } from '../../cube/dimension.ts';
import { type Item, isGroup, type Token } from '../../language/syntax.ts';
import { reservedWords } from '../commands/names.ts';
import { topicsOf } from '../help/topics.ts';
import { ATTRIBUTE_WORDS } from '../report/attributes.ts';
import type { Session } from '../session.ts';

/** The commands in which every word is a keyword, a dimension value or the name of something that exists. */
const READERS = new Set(
  'SET SHOW LIMIT SORT MAINTAIN FOR IF WHILE SWITCH RETURN CALL REPORT ROW HEADING PUSH POP TEMPSTAT STATUS AGGREGATE ALLOCATE'.split(
    ' ',
  ),
);
/** Their keywords are too many for their records to show. */
const INQUIRIES = new Set(['OBJ', 'INFO', 'AW', 'AGGMAPINFO', 'FILEQUERY', 'CONVERT']);
/** Keywords that no record shows. */
const SPELLINGS = ['BOTTOMDESC', 'COMP', 'LONGLIST'];
/** A shorter word may be an abbreviation. */
const SHORTEST_NAME = 4;

export class ObjectNames {
  private readonly keywords: ReadonlySet<string>;

  constructor(private readonly session: Session) {
    const shown = topicsOf(session.vocabulary.families).flatMap(({ name, abbreviations = [], signature, help }) => {
      const text = `${signature} ${help}`;
      // [NO]COMMA stands for NOCOMMA and for COMMA.
      const spellings = [text, text.replace(/[[\]]/g, ''), text.replaceAll('[NO]', '')].join(' ');
      const words = spellings.match(/[A-Z][A-Z_.\d]*[A-Z\d]/g);
      return [name, ...abbreviations, ...(words ?? [])];
    });
    this.keywords = new Set([...shown, ...SPELLINGS, ...ATTRIBUTE_WORDS, ...reservedWords(session.vocabulary)]);
  }

  /** `command` is undefined for an assignment. */
  among(command: string | undefined, items: readonly Item[]): Token[] {
    if (command !== undefined && !READERS.has(command)) return [];
    return items.flatMap((item, index) => {
      const before = (items[index - 1] as Token | undefined)?.value ?? '';
      if (isGroup(item)) return INQUIRIES.has(before) ? [] : this.among(command, item.items);
      return item.kind === 'name' && before !== 'IFNONE' && !this.isOtherWord(item) ? [item] : [];
    });
  }

  private isOtherWord({ value, text }: Token): boolean {
    if (value.length < SHORTEST_NAME || this.keywords.has(value) || this.session.vocabulary.functions.has(value))
      return true;
    const { catalog } = this.session;
    return (
      !catalog.find(value) && catalog.objects.some((one) => one instanceof Dimension && one.findLoosely(text) >= 0)
    );
  }
}
