// Installs what a fresh clone lacks, compiles the grammar, bundles the entry points into dist/, and declares the
// library's types there.
import { execFileSync, execSync } from 'node:child_process';
import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

// Under `npm install --global`, npm hands that setting on to this script.
if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --no-global --prefix=. --include=dev --ignore-scripts --no-audit --no-fund', {
    stdio: ['ignore', 2, 2],
  });
}
const { build } = await import('esbuild');

const nearleyc = ['node_modules/nearley/bin/nearleyc.js', 'src/language/grammar.ne', '-o', 'src/language/grammar.js'];
execFileSync(process.execPath, nearleyc, { stdio: 'inherit' });

const settings = {
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
};

// Every bundle lands in one folder, so that any of them finds a worker by its file name.
rmSync('dist', { recursive: true, force: true });
await build({
  ...settings,
  outdir: 'dist',
  entryNames: '[name]',
  entryPoints: ['src/cli/compiled.ts', 'src/cli/prorata.ts', 'src/repl/repl.tsx', 'src/**/*-worker.ts'],
  plugins: [
    {
      name: 'library',
      setup: ({ onResolve }) =>
        onResolve({ filter: /^\.\.\/index\.ts$/ }, () => ({ path: './index.js', external: true })),
    },
  ],
});

// The command line and the library as one function, and V8's code for it after a short run: see src/cli/compiled.ts.
const { outputFiles } = await build({
  ...settings,
  splitting: false,
  minifyWhitespace: true,
  lineLimit: 160,
  packages: 'bundle',
  format: 'iife',
  globalName: 'commandLine',
  write: false,
  entryPoints: ['src/cli/command-line.ts'],
  banner: { js: "(require, url) => { 'use strict';" },
  footer: { js: 'return commandLine; }' },
  define: { 'import.meta.url': 'url' },
});
// Text that is all ASCII needs no decoding.
const ascii = outputFiles[0].text.replace(/[\x80-\uffff]/g, (unit) => {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
});
const url = pathToFileURL('dist/command-line.js').href;
const script = new Script(ascii, { filename: 'command-line.js' });
const { main, library } = script.runInThisContext()(createRequire(url), url);
const rehearsal = `DEFINE d DIMENSION TEXT; MAINTAIN d ADD 'a' 'b'; DEFINE v DECIMAL <d>; v = TOTAL(v) + 1
  DEFINE r RELATION d <d>; r(d 'a') = 'b'; v = 1; DEFINE up AGGMAP; AGGMAP 'RELATION r'; AGGREGATE v USING up
  DEFINE down AGGMAP; ALLOCMAP 'RELATION r OPERATOR PROPORTIONAL'; LIMIT d TO 'b'; ALLOCATE v USING down`;
await main(['run', '-e', rehearsal]);
const engine = new library.Engine();
engine.runFile('scripts/sparse-rehearsal.dml');
engine.columns('share');
engine.close();
writeFileSync(
  'dist/index.js',
  `import { library } from './compiled.js';\nexport const { ${Object.keys(library)} } = library;\n`,
);
writeFileSync('dist/command-line.js', ascii);
writeFileSync('dist/command-line.cache', script.createCachedData());

// DuckDB's API is nearly 200 files, which take longer to find than to run.
await build({
  bundle: true,
  platform: 'node',
  external: ['@duckdb/node-bindings'],
  outfile: 'dist/duckdb-api.cjs',
  entryPoints: ['@duckdb/node-api'],
});

// The script that EXPORT puts into an HTML page, with the parts of Chart.js that it uses.
await build({ bundle: true, minify: true, outfile: 'dist/page.js', entryPoints: ['src/exchange/html-page/page.ts'] });

// Only the declarations that the library's entry point leads to go into the package.
const tsc = (...options) =>
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...options], { encoding: 'utf8' });
rmSync('build/types', { recursive: true, force: true });
tsc('--noCheck');
const reached = tsc('--ignoreConfig', '--listFilesOnly', '--module', 'nodenext', 'build/types/index.d.ts');
for (const file of reached.split(/\r?\n/).map((path) => relative('build/types', path))) {
  if (!file.startsWith('..')) cpSync(`build/types/${file}`, `dist/types/${file}`);
}

if (process.argv.includes('--perf')) {
  await build({ ...settings, outdir: 'build/perf', entryPoints: ['perf/index.ts', 'perf/first-asked.ts'] });
}
