import { homedir } from 'node:os';
import { join } from 'node:path';
import { Streams } from './streams.ts';

/** Ink and React read these as they load. Under CI, Ink would draw nothing even on a terminal. */
const LOADING_ENVIRONMENT = { CI: 'false', CONTINUOUS_INTEGRATION: 'false', NODE_ENV: 'production' };

/** Runs the REPL, and returns the exit status. */
export async function runInteractively(file: string | undefined, write: boolean | undefined): Promise<number> {
  const environment = { ...process.env };
  Object.assign(process.env, LOADING_ENVIRONMENT);
  const { runRepl } = await import('../repl/repl.tsx');
  for (const name of Object.keys(LOADING_ENVIRONMENT)) delete process.env[name];
  Object.assign(process.env, environment);
  try {
    await runRepl({ file, write, historyFile: process.env.PRORATA_HISTORY ?? join(homedir(), '.prorata_history') });
    return 0;
  } catch (error) {
    new Streams().warn((error as Error).message);
    return 1;
  }
}
