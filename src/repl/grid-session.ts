import { type Browser, DmlError } from '../index.ts';
import type { GridAction, GridFrame } from './protocol.ts';

/** One visit to BROWSE, on the engine's thread. */
export class GridSession {
  /** UNDO stops at the first edit: what came before may have defined the very things on the screen. */
  private done = 0;
  private undone = 0;

  constructor(
    readonly browser: Browser,
    private readonly run: (statement: string) => void,
  ) {}

  /** Returns the statement that it ran, if that changed anything. */
  act(action: GridAction): string | undefined {
    const { browser } = this;
    const { pivot } = browser;
    switch (action.kind) {
      case 'edit':
        return this.change(browser.editStatement(action.text), this.done + 1, 0);
      case 'undo':
        if (this.done === 0) throw new DmlError('there is no edit here to undo');
        return this.change('UNDO', this.done - 1, this.undone + 1);
      case 'redo':
        if (this.undone === 0) throw new DmlError('there is no edit to redo');
        return this.change('REDO', this.done + 1, this.undone - 1);
      case 'move':
        pivot.move(
          action.side,
          action.by * (action.screens && action.side !== 'pages' ? browser.window[action.side].count : 1),
        );
        break;
      case 'find':
        if (![pivot.picked, ...pivot.axes].some((axis) => axis.find(action.text))) {
          throw new DmlError(`no value has '${action.text}' in its name`);
        }
        break;
      case 'pick':
        pivot.pickNext(action.by);
        break;
      case 'turn':
        pivot.turn(action.by);
        break;
      case 'place':
        pivot.place(action.side);
        break;
      case 'fold':
        pivot.fold(action.side);
        break;
      case 'fold all':
        pivot.picked.foldAll();
        break;
      case 'transpose':
        pivot.transpose();
        break;
      case 'hold':
        browser.toggleHold();
        break;
      case 'explain':
        this.run(browser.explanation());
        break;
    }
    return undefined;
  }

  draw(width: number, height: number): Pick<GridFrame, 'lines' | 'note' | 'picked' | 'position'> {
    const { browser } = this;
    const { pivot } = browser;
    const lines = browser.draw(width, height);
    const [row, column] = (['down', 'across'] as const).map(
      (side) => `${pivot.placeOn(side) + 1}/${browser.window[side].size}`,
    );
    return {
      lines,
      note: browser.note(),
      picked: pivot.picked.name || 'MEASURE',
      position: `row ${row}  column ${column}`,
    };
  }

  private change(statement: string, done: number, undone: number): string {
    if (this.browser.marking(() => this.run(statement))) [this.done, this.undone] = [done, undone];
    return statement;
  }
}
