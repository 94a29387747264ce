import { type Completion, isComplete, oneLine } from '../index.ts';
import { Editor } from './editor.ts';
import type { History } from './history.ts';
import type { Key } from './keys.ts';
import { paint } from './paint.ts';
import { menuRows, promptRows } from './prompt-view.ts';

/** What a key asks of the shell. */
export type Intent = 'submit' | 'abandon' | 'complete' | 'leave' | 'clear' | undefined;

const LONG_BLOCK = 100;

function sharedStart(choices: readonly string[]): string {
  const [first] = choices;
  let length = 0;
  while (
    length < first.length &&
    choices.every((choice) => choice[length]?.toLowerCase() === first[length].toLowerCase())
  )
    length++;
  return first.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

/** The entry that is being typed, with history, search and the menu of completions. */
export class Prompt {
  readonly editor = new Editor();
  /** The entry that the arrows have come to, and what was typed before they left it. */
  private recall: { index: number; draft: string } | undefined;
  private search: { query: string; index: number; draft: string; failed: boolean } | undefined;
  private menu: (Completion & { chosen: number }) | undefined;
  /** How many times Enter has found the entry unfinished. */
  private openLines = 0;

  constructor(private readonly history: History) {}

  /** Empties the prompt, and returns what it held. */
  take(): string {
    const { text } = this.editor;
    this.editor.set('');
    this.openLines = 0;
    [this.recall, this.search, this.menu] = [undefined, undefined, undefined];
    return text;
  }

  /** `isFollowed` says that more keys have already arrived. */
  press(key: Key, isFollowed: boolean): Intent {
    if (this.pressInMenu(key) || this.pressInSearch(key)) return undefined;
    const { editor } = this;
    switch (key.name) {
      case 'return':
        // An unmarked paste comes key by key, and a long block would be read anew at each of its lines.
        if (!(isFollowed && this.openLines >= LONG_BLOCK) && isComplete(editor.text)) return 'submit';
        this.openLines++;
        this.breakLine();
        break;
      case 'meta+return':
        this.breakLine();
        break;
      case 'tab':
        if (editor.lineStart === 0 || editor.text.slice(editor.lineStart, editor.cursor).trim()) return 'complete';
        editor.replace(editor.cursor, '  ');
        break;
      case 'up':
      case 'ctrl+p':
        if (this.isRecalled() || !editor.moveLine(-1)) this.recallBy(-1);
        break;
      case 'down':
      case 'ctrl+n':
        if (!editor.moveLine(1)) this.recallBy(1);
        break;
      case 'ctrl+r':
        this.search = { query: '', index: this.history.entries.length, draft: editor.text, failed: false };
        break;
      case 'ctrl+c':
        return 'abandon';
      case 'ctrl+l':
        return 'clear';
      default:
        if (key.name === 'ctrl+d' && editor.text === '') return 'leave';
        editor.press(key);
    }
    return undefined;
  }

  /** Types as much as the choices agree on, and lists them if there are several. */
  offer(completion: Completion): void {
    const { from, choices, more } = completion;
    if (choices.length === 0) return;
    const start = choices.length === 1 ? choices[0] : sharedStart(choices);
    if (!more && start.length >= this.editor.cursor - from) this.editor.replace(from, start);
    if (choices.length > 1) this.menu = { ...completion, chosen: -1 };
  }

  rows(width: number, height: number): string[] {
    const { editor, menu, search } = this;
    const below = menu ? menuRows(menu.choices, menu.chosen, menu.more, width) : [];
    if (search)
      below.push(
        `${paint(search.failed ? 'no match:' : 'search:', search.failed ? 'error' : 'hint')} ${oneLine(search.query)}`,
      );
    return [...promptRows(editor.text, editor.cursor, width, Math.max(1, height - below.length)), ...below].slice(
      0,
      height,
    );
  }

  /** Whether an entry stands as it was recalled, so that Up goes on to the one before and not through its lines. */
  private isRecalled(): boolean {
    const { text, cursor } = this.editor;
    return this.recall !== undefined && cursor === text.length && text === this.history.entries[this.recall.index];
  }

  private breakLine(): void {
    this.editor.replace(this.editor.cursor, '\n');
  }

  private recallBy(by: number): void {
    const { entries } = this.history;
    const { index, draft } = this.recall ?? { index: entries.length, draft: this.editor.text };
    if (index + by < 0 || index + by > entries.length) return;
    this.recall = index + by < entries.length ? { index: index + by, draft } : undefined;
    this.editor.set(entries[index + by] ?? draft);
  }

  /** Whether the menu has used the key up. Any other key closes it. */
  private pressInMenu({ name }: Key): boolean {
    const { menu } = this;
    if (!menu) return false;
    if (name !== 'tab' && name !== 'shift+tab') {
      this.menu = undefined;
      return name === 'escape' || (name === 'return' && menu.chosen >= 0);
    }
    const count = menu.choices.length;
    menu.chosen = (name === 'tab' ? menu.chosen + 1 : Math.max(0, menu.chosen) + count - 1) % count;
    this.editor.replace(menu.from, menu.choices[menu.chosen]);
    return true;
  }

  /** Whether the search has used the key up. Any other key ends it, and acts on what was found. */
  private pressInSearch({ name, text }: Key): boolean {
    const { search, history, editor } = this;
    if (!search) return false;
    if (!text && name !== 'backspace' && name !== 'ctrl+r') {
      const cancels = name === 'ctrl+g' || name === 'ctrl+c';
      if (cancels) editor.set(search.draft);
      else if (search.index < history.entries.length) this.recall = { index: search.index, draft: search.draft };
      this.search = undefined;
      return cancels || name === 'escape' || name === 'tab';
    }
    search.query = name === 'backspace' ? [...search.query].slice(0, -1).join('') : search.query + text;
    const found = history.search(search.query, name === 'ctrl+r' ? search.index : text ? search.index + 1 : Infinity);
    search.failed = found < 0;
    if (found >= 0) {
      search.index = found;
      editor.set(history.entries[found]);
    }
    return true;
  }
}
