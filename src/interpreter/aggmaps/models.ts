import type { Box } from '../../cube/box.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Name } from '../../language/syntax.ts';
import type { Session } from '../session.ts';

export function modelStep(_session: Session, name: Name, _variable: Variable): (box: Box) => void {
  throw new DmlError('MODEL in an aggmap is not supported', { place: name });
}
