import { DECIMAL, INTEGER } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { IterationSettings } from '../../planning/model-iteration.ts';
import { choiceOption, integerOption, switchOption } from '../options/option.ts';
import type { Option } from '../records.ts';
import type { Session } from '../session.ts';

const MOST = INTEGER.limit as number;

const MODSIMULTYPE = choiceOption(
  'MODSIMULTYPE',
  ['AITKENS', 'GAUSS'],
  'How simultaneous equations are solved. GAUSS repeats them in turn; AITKENS also extrapolates every third iteration.',
);
const MODMAXITERS = integerOption('MODMAXITERS', 50, [1, MOST], 'The most iterations of a simultaneous block.');
const MODTOLERANCE = integerOption(
  'MODTOLERANCE',
  3,
  [-300, 300],
  'A simultaneous block is solved once no result changes by as much as 10^-n of its size plus MODGAMMA.',
);
const MODOVERFLOW = integerOption(
  'MODOVERFLOW',
  3,
  [-300, 300],
  'A simultaneous block has diverged once a result changes by over 10^n times its size plus MODGAMMA.',
);
const MODGAMMA = integerOption(
  'MODGAMMA',
  1,
  [0, MOST],
  'What the tests for convergence and divergence add to the size of a result, so that they work near zero.',
);
const MODDAMP: Option<number> = {
  name: 'MODDAMP',
  signature: 'MODDAMP = fraction',
  help: 'Under GAUSS, the weight that each iteration gives to the one before. It calms results that swing to and fro.',
  type: DECIMAL,
  initial: 0,
  accept(weight) {
    if (weight >= 0 && weight < 1) return weight;
    throw new DmlError(`MODDAMP is at least 0 and less than 1, not ${weight}`);
  },
};
export const MODERROR = choiceOption(
  'MODERROR',
  ['STOP', 'CONTINUE'],
  'Whether a simultaneous block with no solution is an error, or a notice after which its last values stand.',
);
export const MODINPUTORDER = switchOption(
  'MODINPUTORDER',
  false,
  'Whether the equations of a simultaneous block are solved in the order written.',
);
export const MODTRACE = switchOption('MODTRACE', false, 'Whether a model prints each equation and result as it runs.');

export const MODEL_OPTIONS = [
  MODSIMULTYPE,
  MODMAXITERS,
  MODTOLERANCE,
  MODOVERFLOW,
  MODGAMMA,
  MODDAMP,
  MODERROR,
  MODINPUTORDER,
  MODTRACE,
];

export function iterationSettings(session: Session): IterationSettings {
  return {
    method: session.option(MODSIMULTYPE),
    maxIterations: session.option(MODMAXITERS),
    tolerance: session.option(MODTOLERANCE),
    overflow: session.option(MODOVERFLOW),
    gamma: session.option(MODGAMMA),
    damping: session.option(MODDAMP),
  };
}
