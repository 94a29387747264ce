import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { mayHoldPassword } from '../index.ts';

const MOST_ENTRIES = 2000;

/** What has been typed, in this run and earlier ones. The file has one JSON string a line. */
export class History {
  readonly entries: string[] = [];

  constructor(private readonly file?: string) {
    this.withFile((path) => {
      const lines = readFileSync(path, 'utf8').split('\n');
      const kept = lines.slice(-MOST_ENTRIES);
      for (const line of kept) if (/^".*"$/.test(line)) this.withFile(() => this.entries.push(JSON.parse(line)));
      if (lines.length > 2 * MOST_ENTRIES) writeFileSync(path, kept.join('\n'));
    });
  }

  /** An entry with a password lasts only for this run. */
  add(entry: string): void {
    if (entry === this.entries.at(-1)) return;
    this.entries.push(entry);
    if (!mayHoldPassword(entry))
      this.withFile((path) => appendFileSync(path, `${JSON.stringify(entry)}\n`, { mode: 0o600 }));
  }

  /** The index of the latest entry before `end` that holds the text in any letter case, or -1. */
  search(text: string, end: number): number {
    return this.entries.slice(0, end).findLastIndex((entry) => entry.toLowerCase().includes(text.toLowerCase()));
  }

  private withFile(use: (path: string) => void): void {
    try {
      if (this.file) use(this.file);
    } catch {
      // A history that cannot be read or kept is no reason to stop working.
    }
  }
}
