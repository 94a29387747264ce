// Installs what a fresh clone lacks, compiles the grammar, bundles the entry points into dist/, and declares the
// library's types there.
import { execFileSync, execSync } from 'node:child_process';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { relative } from 'node:path';

if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { stdio: ['ignore', 2, 2] });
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
  entryPoints: ['src/index.ts', 'src/cli/prorata.ts', 'src/repl/repl.tsx', 'src/**/*-worker.ts'],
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
  await build({ ...settings, outdir: 'build/perf', entryPoints: ['perf/index.ts'] });
}
