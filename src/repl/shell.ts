// The REPL as one loop: read an entry, run it, do what it asks. Keys wait in a queue until something wants one.
import { type Overview, type Progress, printable, wrap } from '../index.ts';
import { editElsewhere } from './external-editor.ts';
import { GridMode, gridHeight } from './grid-mode.ts';
import { History } from './history.ts';
import type { Key } from './keys.ts';
import { Link } from './link.ts';
import { Pager } from './pager.ts';
import { paint } from './paint.ts';
import { Prompt } from './prompt.ts';
import { echoOf } from './prompt-view.ts';
import type { GridAction, Outcome, Settings } from './protocol.ts';
import { keyHints, progressLine, statusLine } from './status-line.ts';
import type { Terminal } from './terminal.ts';
import { welcome } from './welcome.ts';

export interface ShellOptions extends Settings {
  /** A workspace file to attach first. */
  readonly file?: string;
  readonly write?: boolean;
  readonly historyFile?: string;
}

const TICK_MS = 100;
/** Work that is over sooner shows no bar, and work that is not says how long it took. */
const PROGRESS_AFTER_MS = 300;
const TIME_AFTER_MS = 1000;
const RESIZE: Key = { name: 'resize', text: '' };

export class Shell {
  private readonly link: Link;
  private readonly pager: Pager;
  private readonly history: History;
  private readonly prompt: Prompt;
  private overview: Overview = { workspace: '', writable: false, changed: false, unsaved: [], limited: [] };
  private keys: Key[] = [];
  private wake: (() => void) | undefined;
  /** Set while the engine is at work. */
  private work: { start: number; progress?: Progress; stopping: boolean } | undefined;
  private grid: GridMode | undefined;
  private question: string[] | undefined;
  private state: 'reading' | 'running' | 'closed' = 'running';

  constructor(
    private readonly terminal: Terminal,
    private readonly options: ShellOptions,
  ) {
    const { directory, threads } = options;
    this.link = new Link(
      { directory, threads },
      (report) => {
        if (report.kind !== 'progress') this.pager.add(report.text, report.kind === 'notice');
        else if (this.work) this.work.progress = report.progress;
        this.wake?.();
      },
      (error) => terminal.exit(error),
    );
    this.pager = new Pager(this.link);
    this.history = new History(options.historyFile);
    this.prompt = new Prompt(this.history);
  }

  readonly press = (key: Key): void => {
    if (key.name === 'ctrl+c' && this.work) this.interrupt();
    else if (this.state === 'running' && this.pager.isTurning) this.page(key);
    else this.keys.push(key);
    this.wake?.();
  };

  /** Stops the work in hand, if there is any, and forgets what has been typed ahead. */
  readonly interrupt = (): void => {
    if (!this.work) return;
    this.work.stopping = true;
    this.link.interrupt();
    if (!this.grid) this.pager.skip();
    this.keys = [];
  };

  readonly resize = (): void => this.press(RESIZE);

  /** The rows at the foot of the screen. They are fewer than it has, since Ink leaves the cursor under them. */
  rows(): string[] {
    const { width } = this.terminal;
    const height = Math.max(2, this.terminal.height - 1);
    const { work, pager } = this;
    const elapsed = work ? performance.now() - work.start : 0;
    const progress =
      work && elapsed > PROGRESS_AFTER_MS ? progressLine(work.progress, elapsed, work.stopping, width) : undefined;
    if (this.state === 'closed') return [];
    if (this.grid) return this.grid.rows(width, height, progress);
    if (this.question) return this.question;
    if (this.state === 'reading') return [...this.prompt.rows(width, height - 1), statusLine(this.overview, width)];
    if (!pager.isWaiting) return [pager.unfinished, progress ?? ''].filter(Boolean);
    return [
      `${paint(' more ', 'cursor')} ${keyHints(
        [
          ['Space', 'page'],
          ['q', 'skip the rest'],
          ['Enter', 'line'],
          ['End', 'all'],
        ],
        width - 7,
      )}`,
    ];
  }

  /** Runs until the user leaves. */
  async start(): Promise<void> {
    const { terminal, options } = this;
    const { file, write } = options;
    if (file === undefined) terminal.print(welcome(terminal.width, false));
    this.pager.begin(Infinity);
    const { failure, overview } = await this.busy(this.link.call('open', file, write));
    this.overview = overview;
    if (failure) throw new Error(failure.description);
    if (file !== undefined) terminal.print(welcome(terminal.width, true));
    for (let leaves = false; !leaves; ) {
      try {
        const entry = await this.read();
        leaves = (entry === undefined || (await this.enter(entry))) && (await this.mayLeave());
      } catch (error) {
        // Whatever went wrong, the workspace is still there.
        this.say((error as Error).message, 'error');
      }
    }
    await this.close();
    terminal.exit();
  }

  async close(): Promise<void> {
    if (this.state === 'closed') return;
    this.state = 'closed';
    void this.terminal.redraw();
    await this.link.close();
  }

  /** Waits for a key, a report from the engine, or the time given. */
  private pause(milliseconds?: number): Promise<void> {
    // A grid is about to be drawn anew, so it waits unless there is progress to show.
    const isBrief = this.grid && this.work && performance.now() - this.work.start <= PROGRESS_AFTER_MS;
    if (!isBrief) void this.terminal.redraw();
    return new Promise((resolve) => {
      const timer = milliseconds === undefined ? undefined : setTimeout(resolve, milliseconds);
      this.wake = () => {
        clearTimeout(timer);
        this.wake = undefined;
        // What has arrived together is drawn together.
        setImmediate(resolve);
      };
    });
  }

  private async nextKey(): Promise<Key> {
    while (this.keys.length === 0) await this.pause();
    return this.keys.shift() as Key;
  }

  /** Keeps the screen alive until the engine answers, and all its output has been seen. */
  private async busy<Result>(call: Promise<Result>): Promise<Result> {
    const { pager, terminal } = this;
    this.work = { start: performance.now(), stopping: false };
    const finish = (): void => {
      this.work = undefined;
      pager.end();
      this.wake?.();
    };
    call.then(finish, finish);
    while (this.work || !pager.isEmpty) {
      // Somebody who has typed ahead, or pasted, is not waiting to turn pages.
      if (pager.isWaiting && this.keys.some(({ name }) => name === 'return')) pager.allow(Infinity);
      const text = pager.take(terminal.width);
      if (text) terminal.print(text);
      if (this.work || !pager.isEmpty) await this.pause(this.work && !pager.isWaiting ? TICK_MS : undefined);
    }
    return call;
  }

  /** Whoever starts to type the next statement has seen enough. */
  private page(key: Key): void {
    const screen = this.terminal.height - 2;
    const rows = { ' ': screen, pagedown: screen, return: 1, down: 1, end: Infinity }[key.name];
    const quits = ['q', 'escape', 'ctrl+c', 'ctrl+d'].includes(key.name);
    if (rows) this.pager.allow(rows);
    else if (quits || key.text) this.pager.skip();
    if (!rows && !quits && key.text) this.keys.push(key);
  }

  /** The next entry, or undefined if the user wants to leave. */
  private async read(): Promise<string | undefined> {
    const { prompt, terminal } = this;
    for (;;) {
      this.state = 'reading';
      const key = await this.nextKey();
      if (key.name === 'ctrl+z' && process.platform !== 'win32') {
        await this.withdraw();
        // The whole job stops, with an npx that is waiting for us.
        terminal.lend(() => process.kill(0, 'SIGTSTP'));
      }
      const intent = prompt.press(key, this.keys.length > 0);
      if (intent === 'leave') return undefined;
      if (intent === 'clear') terminal.print('\x1b[2J\x1b[H');
      if (intent === 'complete')
        prompt.offer(await this.link.call('complete', prompt.editor.text.slice(0, prompt.editor.cursor)));
      if (intent !== 'submit' && intent !== 'abandon') continue;
      const text = prompt.take().trimEnd();
      const echo = echoOf(text, terminal.width, Math.max(20, terminal.height));
      await this.withdraw();
      terminal.print(
        intent === 'submit' ? echo : `${echo.trimEnd()}${paint(text ? ' ^C' : ' Ctrl-D or EXIT leaves.', 'hint')}\n`,
      );
      if (intent === 'submit' && text) return text;
    }
  }

  /** Takes the prompt or the grid off the screen. */
  private withdraw(): Promise<void> {
    [this.state, this.grid] = ['running', undefined];
    return this.terminal.redraw();
  }

  private async run(text: string): Promise<Outcome> {
    const { terminal } = this;
    this.state = 'running';
    this.pager.begin(Math.max(1, terminal.height - 3));
    const start = performance.now();
    let elapsed = 0;
    const call = this.link.call('run', text, terminal.width).finally(() => {
      elapsed = performance.now() - start;
    });
    const answer = this.busy(call);
    // Ctrl-C may have come hard on the heels of Enter.
    if (this.keys.some(({ name }) => name === 'ctrl+c')) this.interrupt();
    const outcome = await answer;
    const { failure, overview } = outcome;
    this.overview = overview;
    if (failure?.interrupted) this.say(failure.description, 'notice');
    else if (failure) this.say(failure.description.replace(text.includes('\n') ? '' : /^input:1:\d+: /, ''), 'error');
    else if (elapsed > TIME_AFTER_MS && !this.pager.hasWaited) this.say(`${(elapsed / 1000).toFixed(1)} s`, 'hint');
    return outcome;
  }

  private say(text: string, look: 'error' | 'notice' | 'hint'): void {
    this.terminal.print(`${paint(printable(text), look)}\n`);
  }

  /** Runs an entry and does what it asks. Returns whether it asked to leave. */
  private async enter(entry: string): Promise<boolean> {
    const previous = this.history.entries.at(-1) ?? '';
    this.history.add(entry);
    const { requests } = await this.run(entry);
    for (const request of requests) {
      if (request.kind === 'browse') await this.browse();
      else if (request.kind === 'edit') await this.edit(request.name ? request : { ...request, text: previous });
    }
    return requests.some(({ kind }) => kind === 'exit');
  }

  private async edit({ name, text, before, after }: Outcome['requests'][number] & { kind: 'edit' }): Promise<void> {
    await this.withdraw();
    const edited = this.terminal.lend(() => editElsewhere(text));
    // A formula is one statement, so its lines are continued.
    const statements = before + (before.endsWith(' ') ? edited.replace(/(?<!-)\n/g, ' -\n') : edited) + after;
    if (!name) this.prompt.editor.set(statements);
    else if (edited === text.trimEnd()) this.say(`${name} is unchanged.`, 'hint');
    else {
      this.history.add(statements);
      const { failure } = await this.run(statements);
      this.say(
        failure ? 'Your text is not lost: Up brings it back, and EDIT reopens it.' : `${name} is changed.`,
        'hint',
      );
      if (!failure) await this.run(`COMPILE ${name}`);
    }
  }

  private async browse(): Promise<void> {
    const { terminal } = this;
    // Whatever goes wrong in getting ready, the edit itself will report.
    const grid = new GridMode(() => void this.link.call('prepareEdit').catch(() => {}));
    await this.withdraw();
    terminal.useAlternateScreen(true);
    this.grid = grid;
    try {
      for (let action: GridAction | 'leave' | undefined = { kind: 'draw' }; action !== 'leave'; ) {
        if (action) {
          const frame = await this.busy(
            this.link.call('grid', action, terminal.width, gridHeight(terminal.height - 1)),
          );
          grid.show(frame, action);
          this.overview = frame.overview;
          if (frame.statement) this.history.add(frame.statement);
        }
        const key = grid.takeFollowingKey() ?? (await this.nextKey());
        action = key === RESIZE ? { kind: 'draw' } : grid.press(key);
      }
    } finally {
      await this.withdraw();
      terminal.useAlternateScreen(false);
      for (const statement of grid.statements) terminal.print(echoOf(statement, terminal.width, Infinity));
    }
  }

  private async mayLeave(): Promise<boolean> {
    const { unsaved, changed, file, workspace } = this.overview;
    const saves = unsaved.length > 0;
    if (!saves && !changed) return true;
    const warning = saves
      ? `There are unsaved changes in ${unsaved.join(' and ')}.`
      : `There are unsaved changes, and ${file ? `${workspace} is read-only` : 'no workspace file'}. EXPORT ALL TO FILE 'name.dml' would keep them.`;
    const choices = [['y', 'leave and lose them'] as const, ['n', 'stay'] as const];
    this.question = [
      ...wrap(warning, this.terminal.width).map((line) => paint(printable(line), 'notice')),
      keyHints(saves ? [['s', 'save and leave'], ...choices] : choices, this.terminal.width),
    ];
    let key = await this.nextKey();
    while (key === RESIZE) key = await this.nextKey();
    this.question = undefined;
    if (key.name !== 's' || !saves) return key.name === 'y';
    await this.run('UPDATE');
    return this.overview.unsaved.length === 0;
  }
}
