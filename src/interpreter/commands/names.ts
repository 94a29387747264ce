import { DmlError } from '../../errors/dml-error.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { operatorWords } from '../../language/expression.ts';
import type { Name } from '../../language/syntax.ts';
import type { Workspace } from '../../workspace/catalog.ts';
import { TRUTHS } from '../expression/convert.ts';
import type { Session } from '../session.ts';
import type { Vocabulary } from '../vocabulary.ts';

const MAX_NAME_LENGTH = 64;

export function reservedWords({ options }: Vocabulary): string[] {
  return ['NA', ...operatorWords(), ...TRUTHS.keys(), ...options.keys()];
}

/** Refuses a name that an expression could never reach. */
export function checkName({ vocabulary }: Session, name: Name): void {
  const { value } = name;
  if (reservedWords(vocabulary).includes(value))
    throw new DmlError(`${value} is a reserved word, and cannot name an object`, { place: name });
  if (/^\.?\d|!|^[._]?$/.test(value)) {
    throw new DmlError('a name needs a letter, and cannot start with a digit or hold a !', { place: name });
  }
  if (value.length > MAX_NAME_LENGTH) {
    throw new DmlError(`a name has at most ${MAX_NAME_LENGTH} characters`, { place: name });
  }
}

export function attachedWorkspace({ catalog }: Session, name: Name): Workspace {
  const workspace = catalog.workspace(name.value);
  if (workspace) return workspace;
  const names = catalog.workspaces.map((attached) => attached.name);
  throw new DmlError(`no workspace named ${name.value} is attached`, {
    place: name,
    fix: didYouMean(name.value, names),
  });
}
