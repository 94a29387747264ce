import { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { Variable } from '../../cube/variable.ts';
import type { EngineStatus } from '../api.ts';
import { LSIZE } from '../report/options.ts';
import type { Outfile, Session } from '../session.ts';
import { Workspaces } from '../workspaces/state.ts';
import { type Completion, complete } from './completion.ts';
import { type Request, Requests } from './requests.ts';
import { ScriptLog } from './script-log.ts';

/** Where the user is. */
export interface Overview extends EngineStatus {
  /** Leaving would lose something, in any workspace. */
  readonly changed: boolean;
  /** The dimensions that are limited. `only` is the value, if there is just one. */
  readonly limited: { readonly name: string; readonly count: number; readonly size: number; readonly only?: string }[];
}

/** What an interactive front end needs of an engine, besides running statements. */
export class Assistant {
  private readonly screen: Outfile;
  private lineWidth: number = LSIZE.initial;

  constructor(private readonly session: Session) {
    session.state(Requests).waiting = [];
    session.onFinished = (statement) => session.state(ScriptLog).add(statement);
    this.screen = session.outfile;
  }

  /** What the statements so far have asked for, once. */
  takeRequests(): Request[] {
    return this.session.state(Requests).waiting?.splice(0) ?? [];
  }

  /** What could stand at the end of the text. */
  complete(text: string): Completion {
    return complete(this.session, text);
  }

  overview(): Overview {
    const { catalog } = this.session;
    const limited = catalog.objects.flatMap((object) => {
      if (!(object instanceof Dimension) || object.status.length === object.size) return [];
      const { name, status, size } = object;
      return { name, count: status.length, size, only: status.length === 1 ? object.label(status[0]) : undefined };
    });
    const { status, attachments } = this.session.state(Workspaces);
    const isEphemeral = (object: Named): boolean => object instanceof Variable && object.temporary;
    const hasScratchWork = [...catalog.scratch.objects.values()].some((object) => !isEphemeral(object));
    return {
      ...status,
      changed: hasScratchWork || attachments.workspaces.some((one) => attachments.isChanged(one)),
      limited,
    };
  }

  /** Makes LSIZE follow the width of the screen, for as long as the user has not set it. */
  fitTo(width: number): void {
    const { optionValues } = this.screen;
    if ((optionValues.get(LSIZE) ?? LSIZE.initial) !== this.lineWidth) return;
    optionValues.set(LSIZE, width);
    this.lineWidth = width;
  }

  /** REPORT and CHART end early while `isRead` gives false. */
  printWhile(isRead: () => boolean): void {
    this.screen.isRead = isRead;
  }
}
