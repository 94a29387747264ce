import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** A package that is loaded when first used, so that a run pays only for what it needs. */
export function lazyLibrary<Exports>(name: string): () => Exports {
  let loaded: Exports | undefined;
  return () => {
    loaded ??= require(name) as Exports;
    return loaded;
  };
}
