// The engine runs here, so that the screen stays alive while it works.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { DmlError, Engine, type Progress } from '../index.ts';
import { GridSession } from './grid-session.ts';
import {
  type Call,
  type Failure,
  INTERRUPT,
  type Report,
  type Service,
  type Settings,
  SKIPPING,
  UNSHOWN,
} from './protocol.ts';

const MOST_UNSHOWN = 1 << 16;
const PROGRESS_INTERVAL_MS = 50;
const INPUT = 'input';

const port = parentPort as MessagePort;
const { signals, settings } = workerData as { signals: Int32Array; settings: Settings };
const post = (report: Report): void => port.postMessage(report);
const isRead = (): boolean => Atomics.load(signals, SKIPPING) === 0;

/** Set while BROWSE shows the output in place of the prompt. */
let captured: string[] | undefined;
let lastProgress = 0;
/** Of the text that is running. */
let lineCount = 0;

function send(kind: 'output' | 'notice', text: string): void {
  if (captured) captured.push(text);
  else if (kind === 'notice' || isRead()) {
    Atomics.add(signals, UNSHOWN, text.length);
    post({ kind, text });
    for (let unshown = 0; Atomics.load(signals, INTERRUPT) === 0; Atomics.wait(signals, UNSHOWN, unshown, 100)) {
      unshown = Atomics.load(signals, UNSHOWN);
      if (unshown <= MOST_UNSHOWN) break;
    }
  }
}

function showProgress(progress: Progress): void {
  if (performance.now() - lastProgress < PROGRESS_INTERVAL_MS) return;
  lastProgress = performance.now();
  post({ kind: 'progress', progress });
}

const engine = new Engine({
  ...settings,
  interrupt: signals.subarray(INTERRUPT, INTERRUPT + 1),
  onOutput: (text) => send('output', text),
  onNotice: (line) => send('notice', `${line}\n`),
  onProgress: showProgress,
  onStatement({ line }) {
    if (line < lineCount && !captured)
      showProgress({ task: `Past line ${line} of ${lineCount}`, fraction: line / lineCount });
  },
});
const { assistant } = engine;
assistant.printWhile(isRead);
let grid: GridSession | undefined;

function attempt(work: () => void): Failure | undefined {
  try {
    work();
    return undefined;
  } catch (error) {
    if (!(error instanceof DmlError)) throw error;
    const message = [error.message, error.fix].filter(Boolean).join('. ');
    const interrupted = error.errorName === 'ATTN' && Atomics.load(signals, INTERRUPT) !== 0;
    if (!interrupted) return { description: error.describe(), message, interrupted };
    const stopped = `Stopped. ${error.fix ?? 'The statement has been rolled back.'}`;
    return { description: stopped, message: stopped, interrupted };
  } finally {
    Atomics.store(signals, INTERRUPT, 0);
  }
}

const service: Service = {
  open: (file, write) => ({
    failure: attempt(() => file === undefined || engine.attach(file, { write })),
    overview: assistant.overview(),
  }),
  run(text, width) {
    assistant.fitTo(width);
    lineCount = text.split('\n').length;
    const failure = attempt(() => engine.run(text, undefined, INPUT));
    const requests = assistant.takeRequests().map((request) => {
      if (request.kind !== 'browse') return request;
      grid = new GridSession(request.browser, (statement) => engine.run(statement, undefined, INPUT));
      return { kind: request.kind };
    });
    return { failure, requests, overview: assistant.overview() };
  },
  complete: (text) => assistant.complete(text),
  grid(action, width, height) {
    const session = grid as GridSession;
    let statement: string | undefined;
    assistant.fitTo(width);
    captured = [];
    try {
      const failure = attempt(() => {
        statement = session.act(action);
      });
      return {
        ...session.draw(width, height),
        statement,
        printed: captured.join(''),
        failure,
        overview: assistant.overview(),
      };
    } finally {
      captured = undefined;
    }
  },
  prepareEdit: () => grid?.browser.prepareEdit(),
  close() {
    // The user has been asked about unsaved changes already.
    captured = [];
    engine.close();
  },
};

port.on('message', ({ name, args }: Call) => {
  try {
    post({ kind: 'answer', value: (service[name] as (...args: unknown[]) => unknown)(...args) });
  } catch (error) {
    post({ kind: 'answer', problem: (error as Error).message });
  }
});
