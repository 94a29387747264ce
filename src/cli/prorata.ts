#!/usr/bin/env node
import { main } from './compiled.ts';

await main(process.argv.slice(2), async (workspace, write) => {
  const { runInteractively } = await import('./interactive.ts');
  return runInteractively(workspace, write);
});
