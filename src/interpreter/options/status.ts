import { switchOption } from './option.ts';

export const OKNULLSTATUS = switchOption(
  'OKNULLSTATUS',
  false,
  'Whether a LIMIT may leave a dimension with no value in status. With NO, that is an error unless NULL is written.',
);
export const LIMITSTRICT = switchOption(
  'LIMITSTRICT',
  true,
  'Whether a value that its dimension lacks is an error in a LIMIT or a qualifier. With NO, it counts as NA.',
);
export const LIMIT_SORTREL = switchOption(
  'LIMIT.SORTREL',
  true,
  'Whether a LIMIT by a related dimension groups its result by related value. With NO, it is in dimension order.',
);
