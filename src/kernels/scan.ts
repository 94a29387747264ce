// Running totals and short windows, in one pass. What a series must remember stays in registers for a few positions, or
// for all of them where they are neighbours in memory, and in `memory` in between.
import { fail } from './arithmetic.ts';
import { loopOf } from './generate.ts';
import { type Bundle, type BundleRoutine, FoldText, type Running, sizeOf, WIDEST_BUNDLE } from './running.ts';
import { laneText } from './sweep.ts';

/** A window of up to this many values is folded anew for each result. */
export const SHORT_WINDOW = 12;

/** Each position is two streams from memory, and the processor follows only so many. */
const POSITIONS_ACROSS = 4;
const TURNS_ALONG = 2;
const POSITIONS_ALONG = 4096;
/** The first calls are short, so that all of the code has run before it is compiled. */
const FIRST_CELLS = 32;

/**
 * For the lanes from `first` up to `past`: takes the values from `from` up to `to`, and gives each result `shift`
 * positions further on. It goes on from the last call if `resumes` is 1, and reads only NA if `mask` is 0.
 */
type Scan = (
  first: number,
  past: number,
  from: number,
  to: number,
  shift: number,
  resumes: number,
  mask: number,
) => number;

function scanText(
  running: Running,
  fold: FoldText,
  remembered: number,
  [source, target]: readonly Bundle[],
  across: boolean,
): string {
  const { window } = running;
  const kept = Array.from({ length: remembered }, (_, index) => `kept${index}`);
  // A window has one bit for each of its values that is not NA.
  const step = window
    ? `let held = ${kept[0] ?? 'value'};
      ${[...kept, 'value']
        .slice(1)
        .map((value) => fold.join(value))
        .join(' ')}
      ${kept.map((name, index) => `${name} = ${kept[index + 1] ?? 'value'};`).join(' ')}
      ${running.fold === 'average' ? `count = (count + present - ((seen >> ${remembered}) & 1)) | 0;` : ''}
      seen = ((seen << 1) | present) & ${2 ** (remembered + 1) - 1};`
    : `let held = kept0; ${fold.join('value')} kept0 = held; seen |= present;`;
  const stride = Math.min(window?.step ?? 1, 2 ** 30);
  const offset = ({ along }: Bundle, origin: string, position: string, ahead: number): string =>
    typeof along === 'number'
      ? `${origin}At + ${Math.imul(along, ahead)}`
      : `${origin} + ${origin}Lane[(${position} + ${ahead}) | 0]`;
  const turns = Array.from({ length: across ? POSITIONS_ACROSS : TURNS_ALONG }, (_, turn) => {
    const write = offset(target, 'target', 'at + shift', turn * stride);
    return `${turn > 0 ? `if (left <= ${turn * stride}) break turns;` : ''} {
      ${fold.read(offset(source, 'source', 'at', turn * stride), window && 'mask')}
      ${step}
      ${window ? fold.write(write, 'count', '(seen > 0) | 0') : fold.write(write, 'seen', 'seen')}
    }`;
  });
  const even = ({ along }: Bundle, position: string): string =>
    typeof along === 'number' ? laneText(along, '', position) : '';
  const passes = across
    ? 'const at = from; turns:'
    : `turns: for (let at = from; at < to; at = (at + ${Math.min(stride * turns.length, 2 ** 30)}) | 0)`;
  return `first |= 0; past |= 0; from |= 0; to |= 0; shift |= 0; resumes |= 0; mask |= 0;
    let over = 0;
    for (let lane = first; lane < past; lane++) {
      const source = sources[lane], target = targets[lane];
      const own = (lane + 1) | 0, last = Math.imul(own, resumes);
      let seen = marks[last] ${running.fold === 'average' ? ', count = counts[last]' : ''};
      ${kept.map((name, index) => `let ${name} = memory[(Math.imul(last, ${remembered}) + ${index}) | 0];`).join(' ')}
      ${passes} {
        const left = (to - at) | 0;
        const sourceAt = (source${even(source, 'at')}) | 0, targetAt = (target${even(target, '((at + shift) | 0)')}) | 0;
        ${turns.join('\n')}
      }
      marks[own] = seen; ${running.fold === 'average' ? 'counts[own] = count;' : ''}
      ${kept.map((name, index) => `memory[(Math.imul(own, ${remembered}) + ${index}) | 0] = ${name};`).join(' ')}
    }
    return over;`;
}

/** `across` says that the series lie closer together than their positions do. `fresh` is as in `generate`. */
export function scanRoutine(
  running: Running,
  source: Bundle,
  target: Bundle,
  across: boolean,
  fresh: boolean,
): BundleRoutine {
  const { window } = running;
  const fold = new FoldText(running);
  const [size, step] = window ? [sizeOf(window), window.step] : [1, 1];
  const remembered = window ? size - 1 : 1;
  // Ahead of the lanes stands one that has seen nothing.
  const lanes = WIDEST_BUNDLE + 1;
  const scratch = (): object => ({
    ...fold.scratch(),
    memory: new Float64Array(lanes * remembered).fill(window ? fold.missing : fold.empty, 0, remembered),
    marks: new Int32Array(lanes),
    counts: new Int32Array(lanes),
  });
  const inputs = {
    ...{ values: source.cells, sources: source.origins, sourceLane: source.along },
    ...{ results: target.cells, targets: target.origins, targetLane: target.along },
  };
  const statements = scanText(running, fold, remembered, [source, target], across);
  const parameters = 'first, past, from, to, shift, resumes, mask';
  const scan = loopOf<Scan>({ scratch, inputs, parameters, statements }, fresh);
  const positions = across ? POSITIONS_ACROSS : POSITIONS_ALONG;
  let [most, resumes] = [0, 0];

  function take(width: number, from: number, to: number, shift: number, mask: number): void {
    for (let at = from; at < to; resumes = 1) {
      const count = Math.min(positions, most + FIRST_CELLS, Math.ceil((to - at) / step));
      const end = Math.min(to, at + count * step);
      for (let first = 0; first < width; ) {
        most += FIRST_CELLS;
        const past = Math.min(width, first + Math.ceil(most / count));
        if (scan(first, past, at, end, shift, resumes, mask) !== 0) fail(fold.fault);
        first = past;
      }
      at = end;
    }
  }

  /** Gives the result at `output` and at every `step`th after it. */
  function slide(width: number, from: number, to: number, output: number, start: number): void {
    const lead = start + remembered * step;
    const takeOne = (at: number, result: number): void => {
      const inside = at >= from && at < to;
      const read = inside ? at : from;
      take(width, read, read + 1, result - read, Number(inside));
    };
    // What is given before the first window is full is overwritten.
    for (let at = output + start; at < output + lead; at += step) if (at >= from) takeOne(at, output);
    let result = output;
    for (; result < to && result + lead < from; result += step) takeOne(result + lead, result);
    const end = Math.min(to, to - lead);
    if (result < end) {
      take(width, result + lead, end + lead, -lead, 1);
      result += Math.ceil((end - result) / step) * step;
    }
    for (; result < to; result += step) takeOne(result + lead, result);
  }

  return (width, starts) => {
    for (let run = 1; run < starts.length; run++) {
      const [from, to] = [starts[run - 1], starts[run]];
      for (let output = from; output < Math.min(to, from + step); output++) {
        resumes = 0;
        if (window) slide(width, from, to, output, window.start);
        else take(width, from, to, 0, 1);
      }
    }
  };
}
