// Compiling the engine would take longer than most runs do, so the build leaves V8's code for it beside its text. Another
// version of Node ignores that code, and compiles the text.
import type * as commandLine from './command-line.ts';

// An import of these would also load all that they export lazily.
const { readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { Script } = process.getBuiltinModule('node:vm');

const file = new URL('./command-line.js', import.meta.url);
const require = createRequire(file);
/** Most runs use none of these, and each takes milliseconds to load. */
const SELDOM_USED = /^node:(child_process|crypto|tty|v8|worker_threads|zlib)$/;

function load(name: string): unknown {
  if (!SELDOM_USED.test(name)) return require(name);
  let loaded: Record<string | symbol, unknown> | undefined;
  const get = (_: object, key: string | symbol): unknown => {
    loaded ??= require(name);
    return loaded?.[key];
  };
  return new Proxy({}, { get });
}

const cachedData = readFileSync(new URL('./command-line.cache', file));
const script = new Script(readFileSync(file, 'latin1'), { filename: file.href, cachedData });

export const { main, library }: typeof commandLine = script.runInThisContext()(load, file.href);
