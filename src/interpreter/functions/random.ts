import { DECIMAL, INTEGER, isNA } from '../../cube/types.ts';
import { drawNormal, drawUniform, type Seeds } from '../../kernels/random.ts';
import { constant, type Expr, volatile } from '../expression/expr.ts';
import { checked } from '../expression/operations.ts';
import type { DmlFunction, Family, Option } from '../records.ts';
import type { Session } from '../session.ts';

const FIRST_SEEDS = [12345, 1073];

/** Drawing changes the seeds, so they are kept here: setting an ordinary option binds every expression again. */
class Stream {
  readonly seeds: Seeds = Int32Array.from(FIRST_SEEDS);
  private savedInStep = -1;

  constructor(private readonly session: Session) {}

  /** The seeds, once the journal can put them back. */
  open(): Seeds {
    const { journal } = this.session;
    if (journal.keeping && this.savedInStep !== journal.step) {
      this.savedInStep = journal.step;
      let other = this.seeds.slice();
      journal.apply(() => {
        const held = this.seeds.slice();
        this.seeds.set(other);
        other = held;
      });
    }
    return this.seeds;
  }
}

function seedOption(index: number): Option<number> {
  const name = `RANDOM.SEED.${index + 1}`;
  return {
    name,
    signature: `${name} = n`,
    help: 'One of the two seeds that RANDOM and NORMAL draw from and advance. Set both to repeat a sequence.',
    type: INTEGER,
    initial: FIRST_SEEDS[index],
    compute: (session) => session.state(Stream).seeds[index],
    assign(value, session) {
      session.state(Stream).open()[index] = value;
    },
  };
}

function drawn(session: Session, a: Expr, b: Expr, draw: (a: number, b: number, seeds: Seeds) => number): Expr {
  const stream = session.state(Stream);
  const read = (): number => draw(a.read() as number, b.read() as number, stream.open());
  return checked(volatile(DECIMAL, [a, b], read), session);
}

const RANDOM: DmlFunction = {
  name: 'RANDOM',
  signature: 'RANDOM[(low [high])]',
  help: 'A new random number for each cell, spread evenly from low to high: 0 and 1 by default.',
  example: 'units = RANDOM(80, 120)',
  bind(args) {
    const [low, high] = [0, 1].map((bound) => (args.more ? args.decimal() : constant(DECIMAL, bound)));
    return drawn(args.session, low, high, (from, to, seeds) => from + (to - from) * drawUniform(seeds));
  },
};

const NORMAL: DmlFunction = {
  name: 'NORMAL',
  signature: 'NORMAL(mean deviation)',
  help: 'A new random number for each cell, from a normal distribution. With an NA deviation it is the mean.',
  example: 'units = NORMAL(100, 15)',
  bind: (args) =>
    drawn(args.session, args.decimal(), args.decimal(), (mean, deviation, seeds) => {
      return isNA(deviation) ? mean : mean + deviation * drawNormal(seeds);
    }),
};

export const randomNumbers: Family = {
  title: 'Numbers',
  functions: [RANDOM, NORMAL],
  options: [seedOption(0), seedOption(1)],
};
